"""Every command makes the same choices, and says when one changes the result."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest

import perceptron_machine as pm
from support import PUBLIC_DATA

DOTS = "1,3,1\n2,3,1\n2,1,-1\n3,1,-1\n"


def scattered(rows=60):
    """Separable, but with columns of very different sizes, and sorted by class."""
    x = np.random.default_rng(1).normal(size=(rows, 2))
    x = x[np.argsort(x.sum(axis=1))]
    x[rows // 2 :] += 0.5
    lines = (f"{5000 + 100 * a:.0f},{b:.2f},{int(k >= rows // 2)}\n" for k, (a, b) in enumerate(x))
    return "".join(lines)


def test_a_stream_from_a_model_holds_a_new_rate_as_run_does(perceptron, table):
    perceptron("run", table(DOTS), "--engine=fixed", "--max-passes=1", "--save=m.json")
    options = "t.csv", "--model=m.json", "--rate=0.6", "--json"
    run = perceptron("run", *options, "--engine=fixed", "--max-passes=1").json
    assert perceptron("stream", *options).json["weights"] == run["weights"]
    assert run["weights"] == pytest.approx([-0.6, -2.2, 1.4], abs=1e-3)


@pytest.mark.parametrize("source", [["--inputs=2"], ["--model=m.json"]])
def test_an_export_without_data_holds_the_rate(source, perceptron):
    perceptron("run", "four-dots", "--engine=fixed", "--save=m.json")
    printed = perceptron("export", *source, "--rate=0.6", "--out=hdl", "--skeleton")
    assert (printed.status, printed.err) == (0, "")
    assert ".12" in printed.out.partition("weights Q")[2].split()[0]


@pytest.mark.parametrize(
    "command",
    [
        ["run", "t.csv", "--engine=fixed"],
        ["stream", "t.csv", "--positive=1"],
        ["export", "--inputs=2", "--out=hdl", "--skeleton"],
    ],
)
def test_a_format_that_the_user_names_warns_of_the_rate_that_it_rounds(command, perceptron, table):
    table(DOTS)
    printed = perceptron(*command, "--rate=0.6", "--weight-format=Q16.0")
    assert "Q16.0 rounds the rate 0.6 to 1" in printed.err


def test_a_stream_warns_of_a_column_that_is_rounded_to_nothing(perceptron, table):
    printed = perceptron("stream", table("a,k\n0.00001,y\n-0.00001,n\n"), "--positive=y")
    assert "Q12.12 rounds column 'a' to nothing" in printed.err
    assert "Warning" not in perceptron("stream", table("0.00001,y\n-1,n\n"), "--positive=y").err


def test_an_option_that_has_no_effect_says_so(perceptron):
    printed = perceptron("export", "--inputs=2", "--order=shuffle", "--out=hdl", "--skeleton")
    assert "--order has no effect without DATA" in printed.err
    printed = perceptron("run", "or", "--engine=fixed", "--rate=2", "--rate=3", "--json")
    assert "--rate is given more than once" in printed.err
    assert printed.json["weights"] == [-3, 3, 3]


def test_an_option_that_lists_columns_can_be_given_again(perceptron):
    assert (
        perceptron("run", "movies", "--engine=fixed", "--drop=1", "--drop=2", "--json").json[
            "inputs"
        ]
        == 3
    )


def test_the_float_engine_takes_inputs_that_no_format_holds(perceptron, table):
    table("3e9,1\n-3e9,0\n")
    printed = perceptron("run", "t.csv", "--engine=float", "--json", "--save=m.json")
    assert (printed.json["weights"], "Warning" in printed.err) == ([1, 3e9], False)
    assert pm.predict("m.json", "t.csv").labels == ["1", "0"]
    assert pm.HardwarePerceptron(engine="float").fit([[3e9], [-3e9]], [1, 0]).coef_ == 3e9
    refused = perceptron("run", "t.csv", "--engine=fixed")
    assert (refused.status, "Use --scale standard, or --drop" in refused.err) == (2, True)


class TestResumedComparison:
    @pytest.mark.parametrize(("data", "form"), [("movies", "Q2.2"), ("twelve-dots", "Q4.1")])
    def test_it_is_explained_from_the_weights_that_go_on(self, data, form):
        saved = pm.run(data, engine="fixed", input_format=form, keep="average", max_passes=2)
        result = pm.compare(data, model=saved, engine="fixed")
        parts = result.explanation.parts
        assert result.explanation.cause == "input-rounding"
        assert abs(parts["float-rounding"]) < 1e-12
        assert (parts["overflow"], parts["step-rounding"]) == (0, 0)
        if result.remedy:
            formats = dict(zip(["input_format", "weight_format"], result.remedy, strict=True))
            assert pm.compare(data, model=saved, engine="fixed", **formats).same

    def test_it_counts_only_what_it_compared(self, perceptron):
        perceptron("run", "four-dots", "--engine=fixed", "--max-passes=2", "--save=m.json")
        printed = perceptron("compare", "four-dots", "--model=m.json", "--engine=myhdl").out
        assert "the same 4 corrections after the saved model's pass 2" in printed
        assert "on all 12 samples presented" in printed


class TestBounds:
    def test_the_normalized_bound_holds_from_the_start_that_is_given(self, perceptron):
        dots = np.array([[1, 1, 3], [1, 2, 3], [-1, -2, -1], [-1, -3, -1]])
        w, made = np.array([-20.0, 20, -20]), 0
        for x in list(dots / np.linalg.norm(dots, axis=1, keepdims=True)) * 200:
            if w @ x <= 0:
                w, made = w + x, made + 1
        options = "analyze", "four-dots", "--normalized", "--init=-20,20,-20"
        assert made == 84 <= perceptron(*options, "--json").json["normalized"]["bound"]
        assert perceptron(*options).out.count("from the start weights") == 2

    def test_a_bound_is_not_claimed_for_a_run_that_overflows(self, perceptron):
        options = "analyze", "four-dots", "--weight-format=Q3.0", "--overflow=wrap"
        rounded = perceptron(*options, "--json").json["rounded"]
        assert rounded["corrections"] > rounded["bound"]
        assert not rounded["bound_holds"]
        assert "The bound does not cover that run" in perceptron(*options).out
        assert perceptron("analyze", "four-dots", "--json").json["rounded"]["bound_holds"]


class TestTestRows:
    def test_a_resumed_run_is_never_tested_on_rows_that_it_learned(self, table):
        options = {"engine": "fixed", "max_passes": 2, "scale": "standard"}
        first = pm.run(table(scattered()), holdout=0.25, **options)
        again = pm.run("t.csv", holdout=0.25, model=first, **options)
        assert again.job.test.lines.tolist() == first.job.test.lines.tolist()
        with pytest.raises(pm.InputError, match="would hold out rows that the model was trained"):
            pm.run("t.csv", holdout=0.25, model=first, seed=5, **options)
        with pytest.warns(pm.DataWarning, match="may be tested on rows that it has learned"):
            pm.run("t.csv", holdout=0.5, model=first, **options)
        with pytest.raises(pm.InputError, match="trained on every row"):
            pm.run("t.csv", holdout=0.25, model=pm.run("t.csv", **options), **options)

    def test_test_rows_that_change_what_is_learned_are_named(self, perceptron, table):
        table("0.3,3,1\n3,0.7,-1\n")
        options = "run", "four-dots", "--engine=fixed", "--json"
        alone = perceptron(*options, "--keep=average").json["weights"]
        tested = perceptron(*options, "--keep=average", "--test=t.csv")
        assert tested.json["weights"] != alone
        advice = tested.err.partition("To learn as without them, give ")[2].split()[:2]
        advised = perceptron(*options, "--keep=average", "--test=t.csv", advice[0], advice[1][:-1])
        assert advised.json["weights"] == alone
        assert "Warning" not in perceptron(*options, "--test=t.csv").err

    def test_size_scores_the_rows_that_it_holds_out(self, perceptron):
        options = "size", "twelve-dots", "--holdout=0.3", "--engine=fixed", "--around=0"
        assert "Test     4 rows" in perceptron(*options).out
        assert perceptron(*options, "--json").json["test_samples"] == 4


class TestAdvice:
    def follow(self, perceptron, *arguments):
        """The errors of a run, those that its advice promises, and those of that command."""
        lines = perceptron(*arguments).out.splitlines()
        place = next(k for k, line in enumerate(lines) if "this does best" in line)
        promised = int(lines[place].partition("with ")[2].split()[0])
        assert "Raise --max-passes" not in "".join(lines)
        before, after = (
            perceptron(*words, "--json").json
            for words in (arguments, shlex.split(lines[place + 1])[1:])
        )
        return (
            before.get("hardware", before)["errors"],
            promised,
            after.get("hardware", after)["errors"],
        )

    @pytest.mark.parametrize(
        "more",
        [
            ["run", "--engine=fixed", "--order=given"],
            ["run", "--engine=float", "--holdout=0.2", "--no-header"],
            ["compare", "--engine=fixed"],
        ],
    )
    def test_the_command_that_is_advised_gives_its_figure(self, more, perceptron, table):
        Path("my data.csv").write_text(scattered())
        before, promised, after = self.follow(perceptron, *more, "my data.csv")
        assert before > 20 > promised == after == 0

    @pytest.mark.slow
    @pytest.mark.public_data
    @pytest.mark.parametrize(
        "data",
        [
            ["wdbc.data", "--label=2", "--drop=1"],
            ["penguins.csv", "--label=species", "--drop=island,sex,year", "--missing=drop"],
        ],
    )
    def test_unscaled_real_data(self, data, perceptron):
        arguments = "run", PUBLIC_DATA / data[0], *data[1:], "--engine=fixed"
        before, promised, after = self.follow(perceptron, *arguments)
        assert before > 100 > 10 > promised == after


class TestPythonValues:
    def test_every_summary_is_json(self, table):
        run = pm.run("twelve-dots", engine="fixed", holdout=0.3)
        with pm.stream(table(DOTS), positive=1, rate=0.5) as rows:
            list(rows)
        run.trace.write("a.csv")
        pm.run("twelve-dots", engine="fixed", input_format="Q4.1").trace.write("b.csv")
        results = [
            run,
            rows,
            pm.compare("twelve-dots", engine="fixed", input_format="Q4.1"),
            pm.analyze("twelve-dots", normalized=True),
            pm.analyze("xor"),
            pm.size("four-dots", engine="fixed"),
            pm.predict(run, "twelve-dots"),
            pm.diff("a.csv", "b.csv"),
        ]
        loaded = [json.loads(json.dumps(result.summary())) for result in results]
        assert loaded[0]["weights"] == run.weights.tolist()

    def test_the_command_still_prints_every_digit(self, perceptron):
        options = "--weight-format=Q4.60", "--init=0.1,0,0", "--max-passes=1"
        printed = perceptron("run", "or", "--engine=fixed", "--json", *options).out
        assert "0.100000000000000000346944695195361418882384896278381347656" in printed

    def test_numpy_integers_make_the_same_formats_and_designs(self):
        wide = pm.Format(np.int64(32), np.int8(32))
        assert (wide, wide.high) == (pm.Format(32, 32), 2**63 - 1)
        design = pm.Design(np.int64(2), pm.Format(4, 0), wide, np.int64(2**40), lanes=np.int32(1))
        assert design.step(2**31) == 2**71
        assert wide.nearest(np.float32(0.5)) == 2**31
        with pytest.raises(pm.InputError, match="whole number for integer_bits"):
            pm.Format(4.5, 0)

    @pytest.mark.parametrize("rate", [0.25, 2.0])
    def test_a_designs_rate_is_said_to_be_raw(self, rate):
        with pytest.raises(pm.InputError, match=rf"rate is raw.*nearest\({rate}\)"):
            pm.Design(2, pm.Format(4, 4), pm.Format(8, 8), rate=rate)


def test_a_stream_places_a_file_that_is_one_column_short_as_predict_does(perceptron, table):
    training = table("101,1,3,y\n102,2,3,y\n103,2,1,n\n104,3,1,n\n")
    perceptron("run", training, "--drop=1", "--engine=fixed", "--save=m.json")
    table("1,3,y\n3,1,n\n")
    assert "could be the label or an input" in perceptron("stream", "t.csv", "--model=m.json").err
    streamed = perceptron("stream", "t.csv", "--model=m.json", "--label=3")
    assert streamed.out.split()[1:] == ["1,y,10", "2,n,-8"]


def test_the_demo_takes_the_examples_whatever_the_folder_holds(perceptron):
    Path("xor").write_text(DOTS)
    assert perceptron("demo", "--engine=fixed", "--json").json["xor"]["hardware"]["errors"] == 4


def test_a_table_of_photocells_and_its_test_rows_are_read_alike(table):
    path = table("0|0|a\n0|1|b\n1|0|b\n1|1|a\n")
    run = pm.run(path, units=32, separator="|", test=path, engine="fixed")
    assert run.test.accuracy == 1


def test_a_model_that_had_converged_makes_no_more_passes_on_either_side():
    result = pm.compare("four-dots", model=pm.run("four-dots", engine="fixed"), engine="fixed")
    assert (result.hardware.passes, result.software.passes) == (5, 5)


def test_the_float_engine_says_that_it_has_no_core(perceptron):
    assert "keeps --core" in perceptron("run", "or", "--engine=float", "--core=serial").err


def test_a_column_named_by_a_number_is_no_factor_in_the_line(perceptron, table):
    printed = perceptron("run", table("0,1,2\n" + DOTS), "--header", "--engine=fixed").out
    assert "-1 - 4 [0] + 5 [1] = 0" in printed
