"""MyHDL to Verilog or VHDL.

MyHDL's output follows the hash seed and the conversions before it, so for the same bytes every
time this runs as a program of its own, with PYTHONHASHSEED=0. It reads the pickled arguments of
`convert` from the file that it is given, and writes into that file's folder.
"""

from __future__ import annotations

import pickle
import re
import sys
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from myhdl import ConversionWarning, toVerilog, toVHDL

from .elaboration import fast_elaboration
from .marks import apply_marks
from .signals import Block


def convert(
    builder: Callable[..., Block], arguments: Sequence[Any], name: str, lang: str, folder: Path
) -> None:
    """Write the HDL of `builder(*arguments)` as module `name`. Any warning is an error."""
    with warnings.catch_warnings(), fast_elaboration():
        warnings.simplefilter("error", ConversionWarning)
        toVerilog.no_myhdl_header = toVHDL.no_myhdl_header = True
        top = builder(*arguments)
        if lang == "verilog":
            top.convert(
                "Verilog", name=name, path=str(folder), testbench=False, timescale="1ns/1ps"
            )
        else:
            top.convert("VHDL", name=name, path=str(folder))
    for path in [*folder.glob("*.v"), *folder.glob("*.vhd")]:
        text = apply_marks(path.read_text(), lang)
        if lang == "vhdl":
            text = re.sub(r"^-- Date:.*\n", "", text, flags=re.MULTILINE)
            # "* 1" widens a word for Verilog. VHDL resizes anyway, and is slow to multiply.
            text = re.sub(r" \* 1(?=, \d+\))", "", text)
        path.write_text(re.sub(r"\n{3,}", "\n\n", text).lstrip(), newline="\n")


if __name__ == "__main__":
    request = Path(sys.argv[1])
    builder, arguments, name, lang = pickle.loads(request.read_bytes())
    convert(builder, arguments, name, lang, request.parent)
