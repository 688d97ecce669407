"""A command's help has its own options first, and the shared ones in sections."""

import re

import pytest

from perceptron_machine.cli import COMMANDS


def sections(text):
    parts = re.split(r"^([A-Z][\w ]+):\n", text, flags=re.MULTILINE)[1:]
    flags = (re.findall(r"^  (--[\w-]+)", part, re.MULTILINE) for part in parts[1::2])
    return dict(zip(parts[::2], flags, strict=True))


@pytest.mark.parametrize("flag", ["--help", "-h"])
@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(name, flag, perceptron):
    done = perceptron(name, flag)
    assert done.status == 0 and f"Usage: perceptron {name}" in done.out


def test_the_common_options_come_first(perceptron):
    found = sections(perceptron("run", "--help").out)
    assert list(found)[:4] == ["Options", "Rule", "Circuit", "Data"]
    assert found["Options"][0] == "--engine" and found["Rule"][0] == "--rate"
    assert max(map(len, found.values())) <= 12


def test_only_mark1_lists_the_retina_though_other_commands_take_it(perceptron):
    assert "--retina" in sections(perceptron("mark1", "--help").out)["Mark I"]
    assert "--retina" not in perceptron("grade", "--help").out
    assert perceptron("run", "xor", "--units=4", "--retina=1x2", "--engine=fixed").status == 0


def test_a_default_of_zero_is_shown(perceptron):
    assert re.search(r"--seed .*\[default: 0\]", perceptron("run", "--help").out)
