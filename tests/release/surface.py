"""Lists everything that a user's program can rely on, a line each.

To record a release, run this with that release installed, and keep what it prints:

    python tests/release/surface.py > tests/release/COMMIT.txt
"""

import contextlib
import dataclasses
import importlib
import inspect
import io
import json
import re
import tempfile
import typing
import warnings
from pathlib import Path

import perceptron_machine as pm
from perceptron_machine import cli

BLOCKS = {
    "weight_register": ["weight_register"],
    "update_unit": ["update_unit"],
    "score_unit": ["score_unit"],
    "cores": ["parallel_core", "folded_core", "serial_core"],
    "machine": ["machine"],
    "trainer": ["trainer", "Lesson", "Counters"],
    "ports": ["SamplePort", "ResultPort", "WeightPort"],
}
COMMANDS = [
    "examples",
    "demo --engine fixed",
    "run four-dots --engine fixed --test four-dots --save m.json --trace a.csv",
    "run four-dots --engine fixed --order reversed --trace b.csv",
    "compare twelve-dots --engine fixed --input-format Q4.1",
    "diff a.csv b.csv",
    "predict m.json four-dots",
    "stream four-dots --model m.json",
    "mark1 xor --units 8 --engine fixed",
    "analyze four-dots --normalized",
    "analyze xor",
    "size four-dots --engine fixed --around 0",
    "export four-dots --skeleton --out task",
    "boards",
]
DESIGNS = [
    "four-dots",
    "movies --core folded --lanes 2",
    "four-dots --core serial --keep average",
    "--inputs 3",
    "--inputs 2 --input-format Q4.4",
    "--model m.json",
    "letters --units 16",
]


def parameters(name, function):
    """Each parameter with its default and, if it can be given by position, that position."""
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.kind is parameter.VAR_KEYWORD:
            for options in typing.get_args(eval(parameter.annotation, function.__globals__)):
                yield from (f"keyword {name}({key})" for key in options.__annotations__)
            continue
        yield f"keyword {name}({parameter.name})"
        if parameter.default is not parameter.empty:
            yield f"default {name}({parameter.name}={parameter.default!r})"
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            yield f"position {name}({place}: {parameter.name})"


def members(name, thing):
    """The attributes of a class or an object, and the parameters of its methods."""
    kind = thing if inspect.isclass(thing) else type(thing)
    fields = (
        [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    )
    ours = [base for base in kind.__mro__ if base.__module__.startswith("perceptron_")]
    own = [] if thing is kind else vars(thing)
    for member in {*fields, *own, *(member for base in ours for member in vars(base))}:
        if not member.startswith("_"):
            yield f"attribute {name}.{member}"
            method = inspect.getattr_static(kind, member, None)
            if inspect.isfunction(method) and method.__module__.startswith("perceptron_"):
                yield from parameters(f"{name}.{member}", method)


def definitions():
    things = {name: getattr(pm, name) for name in [*pm.__all__, "HardwarePerceptron"]}
    for module, names in BLOCKS.items():
        found = importlib.import_module(f"perceptron_hdl.{module}")
        things |= {f"{module}.{name}": getattr(found, name) for name in names}
    for name, thing in things.items():
        yield f"name {name}"
        if inspect.isclass(thing):
            yield from members(name, thing)
        if inspect.isclass(thing) and issubclass(thing, Exception):
            yield from (f"base {name}({base.__name__})" for base in thing.__mro__[1:])
        elif thing is not pm.Stream:  # only `stream` can make one
            yield from parameters(name, getattr(thing, "func", thing))


def results():
    """What the results hold, whatever the names of the types inside them."""
    comparison = pm.compare("twelve-dots", engine="fixed", input_format="Q4.1")
    with pm.stream("four-dots", positive=1) as stream:
        things = {
            "comparison": comparison,
            "explanation": comparison.explanation,
            "trace": comparison.hardware.trace,
            "corrections": comparison.hardware.trace.rows(),
            "job": pm.plan("or"),
            "run": pm.run("or", engine="fixed"),
            "diagnosis": pm.diagnose(pm.run("xor", engine="fixed"))[0],
            "unit": pm.analyze("or").units[0],
            "sizing": pm.size("four-dots", engine="fixed", around=0),
            "model": pm.load_model(comparison.hardware),
            "stream": stream,
            "board": pm.find_board("icebreaker"),
        }
    for name, thing in things.items():
        yield from members(name, thing)
        for field in dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else ():
            inner = getattr(thing, field.name)
            if dataclasses.is_dataclass(inner) and type(inner).__name__ not in (
                "Run",
                "Design",
                "Format",
                "Job",
            ):
                yield from members(f"{name}.{field.name}", inner)


def flags():
    for name in cli.COMMANDS:
        for parameter in cli.perceptron.get_command(None, name).params:
            for flag in (*parameter.opts, *parameter.secondary_opts):
                if flag.startswith("-"):
                    yield f"flag {name} {flag}"
                    choices = getattr(parameter.type, "choices", ())
                    yield from (f"choice {name} {flag} {choice}" for choice in choices)


def call(command):
    printed = io.StringIO()
    with (
        contextlib.redirect_stdout(printed),
        contextlib.redirect_stderr(io.StringIO()),
        contextlib.suppress(SystemExit),
    ):
        cli.main([*command.split(), "--json"])
    return json.loads(printed.getvalue())


def keys(path, value):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from keys(f"{path}.{key}", inner)
    elif isinstance(value, list) and value:
        yield from keys(f"{path}[]", value[0])


def outputs():
    for command in COMMANDS:
        yield from keys(f"json {command.split()[0]} ", call(command))
    for number, design in enumerate(DESIGNS):
        files = call(f"export {design} --skeleton --out {number}")["files"]
        yield from (f"file {Path(file).name}" for file in files)
        text = Path(str(number), "perceptron.v").read_text()
        for port in re.findall(r"^\s*((?:input|output)\b[^,/\n]*)", text, re.MULTILINE):
            yield f"port {design}: {' '.join(port.split())}"


def surface():
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        warnings.catch_warnings(action="ignore"),
    ):
        return {*definitions(), *results(), *flags(), *outputs()}


if __name__ == "__main__":
    print("\n".join(sorted(surface())))
