"""The dependencies admit the versions that other machines are held to."""

import tomllib

import pytest
from packaging.requirements import Requirement

from support import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def admits(name, version, **machine):
    return all(
        version in wanted.specifier
        for wanted in map(Requirement, PROJECT["dependencies"])
        if wanted.name == name and (not wanted.marker or wanted.marker.evaluate(machine))
    )


def test_colab_keeps_its_pandas():
    assert admits("pandas", "2.2.2")


@pytest.mark.parametrize(
    ("system", "processor", "newest"),
    [("darwin", "x86_64", False), ("darwin", "arm64", True), ("linux", "x86_64", True)],
)
def test_only_intel_macs_are_held_to_their_last_wheels(system, processor, newest):
    machine = {"sys_platform": system, "platform_machine": processor}
    assert admits("numba", "0.62.1", **machine)
    assert admits("numba", "0.63.0", **machine) == newest
    assert admits("cryptography", "49.0.0", **machine) == newest


def test_myhdl_is_held_to_the_release_whose_private_names_are_used():
    assert admits("myhdl", "0.11.52")
    assert not admits("myhdl", "0.11.53")
