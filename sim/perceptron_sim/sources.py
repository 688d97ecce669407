"""Gives the Verilog or VHDL of a circuit. Each design is converted once, and then cached."""

from __future__ import annotations

import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, Literal

import perceptron_hdl
import perceptron_model
from perceptron_hdl import predictor
from perceptron_hdl.conversion.names import check_module_name
from perceptron_hdl.machine import top
from perceptron_hdl.ports import port_list, standard_meanings
from perceptron_model.design import Design

from . import tools

Language = Literal["verilog", "vhdl"]


@cache
def _circuit_code() -> str:
    """Return a digest of all the code that shapes the HDL, so that a change to it is noticed."""
    digest = hashlib.sha256(metadata.version("myhdl").encode())
    for package in (perceptron_hdl, perceptron_model):
        for path in sorted(Path(package.__path__[0]).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def generate(
    builder: Callable[..., Any], *arguments: Any, name: str, lang: Language = "verilog"
) -> dict[str, str]:
    """Convert a circuit to the HDL module `name`. Return the files' texts by name, in compile
    order.

    `builder(*arguments)` must return the top block. The conversion runs in a separate process, so
    that a design always gives the same text. So `builder` must be a module-level function of
    `perceptron_hdl`, and the arguments must be picklable. The result is cached by their `repr`,
    which must describe them fully.
    """

    def make(folder: Path) -> None:
        if sys.platform == "emscripten":  # a browser starts no process
            from perceptron_hdl.conversion.convert import convert

            return convert(builder, arguments, name, lang, folder, standard_meanings)
        request = builder, arguments, name, lang, standard_meanings
        (folder / "request").write_bytes(pickle.dumps(request))
        search_path = os.pathsep.join(str(Path(path).absolute()) for path in sys.path)
        env = {"PYTHONHASHSEED": "0", "PYTHONPATH": search_path}
        tools.run("python", ["-m", "perceptron_hdl.conversion.convert", "request"], folder, env=env)
        (folder / "request").unlink()

    what = f"{builder.__module__}.{builder.__qualname__}"
    key = [_circuit_code(), what, repr(arguments), name, lang]
    paths = sorted(tools.cached("hdl", key, make).iterdir(), key=lambda path: path.stem == name)
    return {path.name: path.read_text(encoding="utf-8") for path in paths}


def check_name(name: str, design: Design) -> None:
    """Refuse a name that the design's top module cannot have, in Verilog or in VHDL."""
    check_module_name(name, [port.name for port in port_list(design)])


def machine_source(
    design: Design, lang: Language = "verilog", name: str = "perceptron", learns: bool = True
) -> dict[str, str]:
    """Return a design's Verilog or VHDL files, as texts by file name.

    The top module is called `name`, and the other modules' names start with that. Unless it
    `learns`, the circuit only predicts.
    """
    design.check_circuit()
    check_name(name, design)
    return generate(top if learns else predictor.top, design, name=name, lang=lang)
