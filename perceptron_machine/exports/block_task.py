"""Sets the task of writing one block: an empty module, and a README that says what it must do."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from typing import Any

from perceptron_hdl.conversion.names import check_module_name
from perceptron_hdl.ports import Port
from perceptron_model.design import Design
from perceptron_sim.sources import Language
from perceptron_sim.testbench.files import SUFFIXES

from ..spelling import flag_words
from .contents import title_for
from .header import NAME
from .templates import render

USUAL = {"rate": "1", "rounding": Design.rounding, "overflow": Design.overflow, "no_bias": False}
"""The options' defaults, which the command in a task's README leaves out."""


def block_task_files(
    design: Design, block: str, ports: Sequence[Port], lang: Language, name: str
) -> tuple[str, dict[str, str]]:
    """Make the handout for writing a block with these `ports`: an empty module and a README.

    Return the module's name, and the text of each file by its file name. `name` is put in front of
    the module's name, unless it is the default, "perceptron".
    """
    module = (block if name == NAME else f"{name}_{block}").replace("-", "_")
    check_module_name(module, [port.name for port in ports])
    file = f"{module}.{SUFFIXES[lang]}"
    facts: dict[str, Any] = {
        "block": block,
        "circuit": module,
        "ports": {port.name: port for port in ports},
    }
    facts |= {"title": title_for(module), "file": file, "command": _command(design, block, file)}
    texts = {file: f"skeleton.{SUFFIXES[lang]}", "README.md": "block_task.md"}
    return module, {path: render(template, design, **facts) for path, template in texts.items()}


def _command(design: Design, block: str, file: str) -> str:
    """Return the shell command with which a student checks their solution in `file`."""
    settings = {
        "input_format": design.input_format,
        "weight_format": design.weight_format,
        "rate": design.weight_format.text(design.rate),
        "rounding": design.rounding,
        "overflow": design.overflow,
        "no_bias": design.no_bias,
    }
    words = ["perceptron", "compare", "four-dots" if design.features == 2 else "DATA"]
    for option, value in settings.items():
        if value != USUAL.get(option):
            words += flag_words(option, value)
    return shlex.join([*words, "--block", block, "--rtl", file])
