"""Makes an export's `board` folder: the top level, its constraints, and a script that builds it.

The script needs the FPGA tools, and nothing of this product.
"""

from __future__ import annotations

import shlex

from perceptron_hdl.board import top as top_level
from perceptron_model.errors import InputError, keyword
from perceptron_sim.sources import Language, generate, machine_source
from perceptron_sim.synthesis.yosys import FATAL_WARNINGS, script

from .fitting import TopLevel
from .flashing import SUFFIXES
from .flow import TOOLCHAINS, packer_arguments, router_arguments
from .templates import fill

VENDOR_FILES = {
    "xilinx": {"board.xdc": "board.xdc", "build.tcl": "vivado.tcl"},
    "intel": {"board.qsf": "board.qsf", "board.sdc": "board.sdc", "build.sh": "quartus.sh"},
}
"""The files that Vivado and Quartus need, each with the name of its template."""


def project_folder(name: str) -> str:
    """Return the subfolder for the FPGA board's files, when module `name` is exported."""
    return "board" if name == "perceptron" else f"{name}_board"


def project_file_names(name: str) -> set[str]:
    """Return every path that the board subfolder can hold, when module `name` is exported."""
    files = {f"{name}_board.v", f"{name}_board.vhd", "synthesis.ys"}.union(*VENDOR_FILES.values())
    files |= {toolchain.constraints for toolchain in TOOLCHAINS.values()}
    return {f"{project_folder(name)}/{file}" for file in files}


def project_files(top: TopLevel, lang: Language, name: str) -> dict[str, str]:
    """Return the text of each file in the board folder, by its path in the export."""
    board, design = top.board, top.design
    toolchain = TOOLCHAINS.get(board.family)
    if toolchain and lang != "verilog":
        raise InputError(
            f"The {board.title} is built with Yosys, which reads Verilog. Leave out "
            f"{keyword('lang', lang)}, or `board`."
        )
    module, bitstream = f"{name}_board", name + SUFFIXES[board.family][0]
    machine = machine_source(design, lang, name, top.job.learns)
    # The top level's own file is the last. The export already holds those before it.
    sources = generate(top_level.top, design, top.config, name, name=module, lang=lang)
    top_file, text = sources.popitem()
    files = {top_file: text}
    facts = {"board": board, "pins": top.pins, "lang": lang, "bitstream": bitstream}
    facts |= {"circuit": name, "module": module}
    facts["hdl"] = [f"../{file}" for file in machine] + [top_file]
    if toolchain:
        spram = board.has_spram and design.memory == "single-port"
        steps = [
            shlex.join(["yosys", "-q", *FATAL_WARNINGS, "synthesis.ys"]),
            shlex.join([toolchain.router, *router_arguments(board)]),
            shlex.join([toolchain.packer, *packer_arguments(board, bitstream)]),
        ]
        files[toolchain.constraints] = fill(toolchain.constraints, **facts)
        dsp, verilog = board.uses_dsps(design), sorted([*machine, top_file])
        files["synthesis.ys"] = script(verilog, module, board.family, dsp, name, spram)
        files["build.sh"] = fill(
            "build.sh", constraints=toolchain.constraints, steps=steps, **facts
        )
    for file, template in VENDOR_FILES.get(board.family, {}).items():
        files[file] = fill(template, **facts)
    return {f"{project_folder(name)}/{file}": text for file, text in files.items()}
