"""Sets the task of writing one block: an empty module, and a README that says what it must do."""

from __future__ import annotations

import shlex
from collections.abc import Callable

from perceptron_hdl.conversion.names import check_module_name
from perceptron_model.design import Design
from perceptron_model.errors import check_choice
from perceptron_sim.sources import Language
from perceptron_sim.testbench.files import SUFFIXES

from ...spelling import flag_words
from ..templates import fill
from . import BLOCKS

USUAL = {"rate": "1", "rounding": Design.rounding, "overflow": Design.overflow, "no_bias": False}
"""The options' defaults, which the command in a task's README leaves out."""


def block_task_files(
    design: Design, block: str, lang: Language, name: str, title_for: Callable[[str], str]
) -> tuple[str, dict[str, str]]:
    """Make the handout for writing one hardware block: an empty HDL module and a README.

    Return the module's name, and the text of each file by its file name. `name` is put in front of
    the module's name, unless it is the default, "perceptron". `title_for` makes the README's title
    from the module's name.
    """
    check_choice("block", block, list(BLOCKS))
    task = BLOCKS[block](design.unit)
    module = task.module if name == "perceptron" else f"{name}_{task.module}"
    check_module_name(module, [port.name for port in task.ports])
    file = f"{module}.{SUFFIXES[lang]}"
    facts = {"design": task.design, "block": block, "module": module, "ports": task.ports}
    readme = fill(
        "block/task.md",
        title=title_for(module),
        file=file,
        command=_command(design, block, file),
        **facts,
    )
    skeleton = fill(f"block/skeleton.{SUFFIXES[lang]}", **facts)
    return module, {file: skeleton, "README.md": readme}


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
