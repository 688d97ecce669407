"""The names that the manual shows are there: those of today's pages, and of the last release's."""

import dataclasses
import inspect
import re
from pathlib import Path
from pkgutil import resolve_name

import click
import pytest

import perceptron_machine as pm
from perceptron_machine import cli
from support import ROOT

MANUAL = "\n".join(
    page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
)
HDL_NAMES = [
    "weight_register:weight_register",
    "update_unit:update_unit",
    "score_unit:score_unit",
    "decision:decision",
    *(f"cores:{core}_core" for core in ("parallel", "pipelined", "folded", "serial")),
    "machine:machine",
    "trainer:trainer",
    *(f"ports:{port}Port" for port in ("Sample", "Result", "Weight")),
    "latency:latencies",
    "wires:module",
    "wires:constant",
    *(f"conversion.marks:{name}" for name in ("keep", "no_rw_check", "apply_marks")),
]


def released_names():
    lines = Path(__file__).with_name("manual-names.txt").read_text().splitlines()
    pairs = (line.split(":") for line in lines if line and not line.startswith("#"))
    return {name: parts.split() for name, parts in pairs}


def parts_of(thing):
    """List a function's keywords, or a class's fields and members."""
    if not inspect.isclass(thing):
        return list(inspect.signature(thing).parameters)
    fields = dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else ()
    return [*dir(thing), *(field.name for field in fields)]


def lost_names():
    released, lost = released_names(), []
    groups = {name: released.pop(name) for name in list(released) if name.startswith("+")}
    for name, parts in released.items():
        wanted = [word for part in parts for word in groups.get(part, [part])]
        lost += [f"{name}.{part}" for part in wanted if part not in parts_of(getattr(pm, name))]
    return lost


def flags_of(name):
    command = cli.perceptron.get_command(click.Context(cli.perceptron), name)
    options = command.get_params(click.Context(command))
    return {flag for option in options for flag in (*option.opts, *option.secondary_opts)}


def test_every_function_keyword_class_and_member_of_the_release_remains():
    assert lost_names() == []


def test_a_lost_member_is_noticed(monkeypatch):
    monkeypatch.delattr(pm.Sizing, "weight_format")
    assert lost_names() == ["Sizing.weight_format"]


@pytest.mark.parametrize("name", HDL_NAMES)
def test_the_public_blocks_are_where_the_manual_says(name):
    assert callable(resolve_name(f"perceptron_hdl.{name}"))
    assert name.partition(":")[2] in MANUAL


def test_every_python_name_in_the_manual_exists():
    names = set(re.findall(r"\bpm\.(\w+)", MANUAL))
    assert len(names) > 10
    assert [name for name in names if not hasattr(pm, name)] == []


@pytest.mark.parametrize("name", cli.COMMANDS)
def test_a_command_has_every_flag_that_the_manual_gives_it(name):
    lines = re.findall(rf"perceptron {name}\b[^\n`|&]*", MANUAL)
    assert lines
    shown = {flag for line in lines for flag in re.findall(r"(?<= )--[a-z][a-z0-9-]*", line)}
    assert shown - flags_of(name) == set()
