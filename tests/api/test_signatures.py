"""The public functions, as `help()`, a type checker and a newcomer meet them."""

import inspect
import pydoc
import re
import subprocess
import sys

import pytest

import perceptron_machine as pm
from perceptron_machine.cli import perceptron as commands
from perceptron_machine.options import Options, Settings, declared
from perceptron_machine.spelling import as_flags, flag_for
from perceptron_model.errors import keyword
from support import ROOT

FUNCTIONS = [name for name in pm.__all__ if inspect.isfunction(getattr(pm, name))]
X, Y = [[1, 3], [2, 3], [2, 1], [3, 1]], [1, 1, -1, -1]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_signature_names_every_keyword(name):
    parameters = inspect.signature(getattr(pm, name)).parameters.values()
    assert all(parameter.kind is not parameter.VAR_KEYWORD for parameter in parameters)


def test_help_describes_each_option():
    text = pydoc.render_doc(pm.run, renderer=pydoc.plaintext)
    assert "max_passes: int | None = None" in text
    assert "max_passes: Stop after this many passes. Default: 100." in text


def test_each_option_is_a_keyword_a_flag_and_a_parameter_of_the_estimator():
    flags = {flag for option in commands.get_command(None, "run").params for flag in option.opts}
    assert {flag_for(name) for name in declared(Options)} <= flags
    assert declared(Options).keys() <= inspect.signature(pm.run).parameters.keys()
    assert declared(Settings).keys() - pm.HardwarePerceptron().get_params().keys() == {
        "taps",
        "memory",
        "reading_format",  # it goes with `scale`, for which scikit-learn has pipelines
    }


def test_the_estimators_defaults_are_the_options_own():
    for name, value in pm.HardwarePerceptron().get_params().items():
        if name in declared(Settings) and value:
            assert value == declared(Settings)[name][1].default


@pytest.mark.parametrize(
    ("call", "nearest"),
    [
        (lambda: pm.run("or", max_pass=3), "max_passes"),
        (lambda: pm.compare("or", egnine="fixed"), "engine"),
        (lambda: pm.load("or", postive=1), "positive"),
        (lambda: pm.diff("a", "b", tolerence=0), "tolerance"),
        (lambda: pm.HardwarePerceptron(max_iter=5), "max_passes"),
    ],
)
def test_a_misspelt_keyword_names_the_nearest(call, nearest):
    with pytest.raises(TypeError, match=f"Did you mean '{nearest}'"):
        call()


@pytest.mark.parametrize("name", ["epochs", "scale"])
def test_a_keyword_with_no_near_one_points_to_help(name):
    with pytest.raises(TypeError, match=r"help\(load\) lists"):
        pm.load("or", **{name: 1})


def test_python_is_told_of_keywords_and_the_command_of_flags(perceptron):
    with pytest.raises(pm.InputError, match=r"^`max_passes` must be"):
        pm.run("or", max_passes=0)
    assert perceptron("run", "or", "--max-passes=0").err.startswith("Error: --max-passes must be")


@pytest.mark.parametrize(
    ("option", "value", "typed"),
    [
        ("scale", "standard", "--scale standard"),
        ("drop", "it's,a `b`", """--drop 'it'"'"'s,a `b`'"""),
        ("positive", "-1", "--positive=-1"),
        ("header", False, "--no-header"),
        ("holdout", 0.25, "--holdout 0.25"),
    ],
)
def test_a_value_is_spelt_as_a_shell_takes_it(option, value, typed):
    assert as_flags(f"Use {keyword(option, value)}, not `run`.") == f"Use {typed}, not `run`."


def test_the_model_package_names_no_flag():
    for path in (ROOT / "software_model").rglob("*.py"):
        assert not re.findall(r"(?<![\w-])--[a-z]", path.read_text(encoding="utf-8")), path


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_type_that_a_function_returns_is_exported(name):
    function = inspect.unwrap(getattr(pm, name))
    for word in re.findall(r"\w+", function.__annotations__["return"]):
        kind = function.__globals__.get(word)
        if getattr(kind, "__module__", "").startswith("perceptron_"):
            assert getattr(pm, word) is kind


@pytest.mark.slow
def test_a_type_checker_sees_the_keywords(tmp_path):
    program = "import perceptron_machine as pm\npm.run('or', margin='wide', max_pass=3)\n"
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", "--config-file=", "--follow-imports=silent", "-c", program],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert 'Argument "margin" to "run" has incompatible type' in checked.stdout
    assert 'Unexpected keyword argument "max_pass"' in checked.stdout


def test_run_takes_x_and_y():
    assert pm.run(X, Y, engine="fixed").weights.tolist() == [-1, -4, 5]
    assert pm.run(X, Y, test=(X, Y), engine="fixed").test.accuracy == 1
    with pytest.raises(TypeError, match="the same option"):
        pm.run(X, Y, labels="y.txt")


def test_targets_may_be_minus_and_plus_one():
    assert pm.Samples(X, Y).targets.tolist() == [1, 1, 0, 0]
    with pytest.raises(pm.InputError, match=r"or else all -1 or \+1"):
        pm.Samples(X, [1, 0, -1, -1])


def test_plot_returns_its_figure(tmp_path):
    run = pm.run("four-dots", engine="fixed")
    assert len(pm.plot(run).axes) == 2
    assert pm.plot(run, tmp_path / "a.svg").axes[1].get_xlabel() == "passes done"
    assert [path.name for path in tmp_path.iterdir()] == ["a.svg"]


def test_the_grid_of_size_as_a_table():
    table = pm.size("four-dots", engine="fixed", around=1).to_pandas()
    assert (len(table), table["met"].sum()) == (9, 4)
    assert table[table["best"]].iloc[0, :3].tolist() == ["UQ2.0", "Q4.0", 6]


def test_a_design_is_not_changed_by_an_option_that_is_ignored():
    design = pm.plan("or").design
    with pytest.raises(pm.InputError, match="`core='serial'` cannot apply"):
        pm.export(design, "unused", core="serial")
