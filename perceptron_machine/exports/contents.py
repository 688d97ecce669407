"""Makes the files of an export, and writes them into a folder that may hold other files too."""

from __future__ import annotations

from pathlib import Path
from typing import Any, get_args

from perceptron_hdl.board.top import LEDS
from perceptron_hdl.bus import top as bus_top
from perceptron_hdl.bus.registers import Bus, RegisterMap
from perceptron_hdl.bus.top import bus_module
from perceptron_model.design import Design
from perceptron_model.errors import InputError, check_choice, keyword
from perceptron_model.training.job import Job
from perceptron_sim.sources import Language, generate, machine_source
from perceptron_sim.testbench.files import SUFFIXES, facts_of, files_for
from perceptron_sim.testbench.full_vectors import FullVectors
from perceptron_sim.testbench.predictor_vectors import PredictorVectors
from perceptron_sim.testbench.vectors import BaseVectors

from ..boards import flashing
from ..boards.catalog import VENDOR_TOOLS
from ..boards.fitting import TopLevel
from ..boards.project import project_file_names, project_files, project_folder
from ..folders import OutputFolder
from ..learning.planning.circuits import circuit_design, has_data
from ..learning.wording.job import describe_design
from .firmware import bus_facts, firmware_file_names, firmware_files
from .header import NAME, design_command, header_lines, with_header
from .meaning import describe_meaning
from .templates import render

README = "README.md"
TITLE = "# Exported by Perceptron Machine"
BUS_TITLES = {"wishbone": "Wishbone", "axi-lite": "AXI4-Lite", "axi-stream": "AXI4-Stream"}
BUS_ENDINGS = [bus_module("", bus) for bus in get_args(Bus)]
OWN_ENDINGS = "_tb", "_board", *BUS_ENDINGS
"""The endings that an export adds to its name, for its testbench, its board and its bus."""


def check_export(lang: str, name: str, bus: Bus | None, skeleton: bool, predict_only: bool) -> None:
    """Refuse arguments of `export_files` that are wrong, or that cannot go together."""
    check_choice("lang", lang, [*get_args(Language), "python"])
    if bus is not None:
        check_choice("bus", bus, get_args(Bus))
    if bus and skeleton:
        raise InputError(
            "A `bus` needs more of its circuit than a `skeleton`'s testbench asks for. "
            "Leave out one of the two."
        )
    if predict_only and skeleton:
        raise InputError("A `skeleton` is of a circuit that learns. Leave out `predict_only`.")
    if name.lower().endswith(OWN_ENDINGS):
        raise InputError(
            f"{keyword('name', name)} ends as an export's testbench, board or bus does, so its "
            f"files could meet another's. Let it end in none of {', '.join(OWN_ENDINGS)}."
        )


def bus_source(
    registers: RegisterMap, lang: Language = "verilog", name: str = "perceptron"
) -> dict[str, str]:
    """Return the HDL file that puts module `name` on a bus. Compile it after that module."""
    arguments = registers.design, registers.bus, registers.learns, name
    files = generate(bus_top.top, *arguments, name=bus_module(name, registers.bus), lang=lang)
    return dict([files.popitem()])


def export_files(
    job: Job,
    *,
    lang: Language = "verilog",
    name: str = NAME,
    skeleton: bool = False,
    bus: Bus | None = None,
    top: TopLevel | None = None,
    command: str | None = None,
) -> dict[str, str]:
    """Return the text of each file in an export (HDL, testbench, README), by its path.

    `top` is the circuit as fitted to a board, if there is one. `command` is the command line that
    the user typed, which a file's header may quote to say how to make that file again.
    """
    design, suffix = top.design if top else circuit_design(job), SUFFIXES[lang]
    own_command = design_command(design, bus, lang, name) if job.learns else None
    header = header_lines(design, own_command or command, learns=job.learns)

    main = f"{name}.{suffix}"
    if skeleton:  # it is the user's to write, so no command makes it again
        rtl = {main: render(f"skeleton.{suffix}", design, circuit=name, block=None)}
    else:
        rtl = machine_source(design, lang, name, job.learns)
        rtl[main] = with_header(main, rtl[main], header)
    vectors = _vectors(job, design, skeleton)
    bench = files_for(vectors, lang, name)

    facts = facts_of(vectors, name) | {"lang": lang, "rtl": rtl, "bench": bench, "bus": None}
    bus_files = {}
    if bus:
        registers = RegisterMap(design, bus, job.learns)
        bus_files = bus_source(registers, lang, name)
        facts |= bus_facts(registers, name) | {"bus": BUS_TITLES[bus], "suffix": suffix}
        facts["bus_ports"] = bus_top.bus_port_names(registers)
        bus_files[f"{name}.rdl"] = render("registers.rdl", design, **facts)
        bus_files |= firmware_files(job, registers, name)
    files = rtl | {file: with_header(file, text, header) for file, text in bus_files.items()}
    files |= bench | {f"{name}.core": render("fusesoc.core", design, **facts)}
    files[README] = _readme(job, design, top, facts | {"vectors": vectors})
    if top:
        # A top level may hold the samples, so the design's own options cannot make it.
        header = header_lines(design, command, learns=job.learns)
        for file, text in project_files(top, lang, name).items():
            files[file] = with_header(file, text, header if file.endswith(f".{suffix}") else [])
    return files


def python_starter(job: Job) -> str:
    """Return a function for a student to fill in, with the job's rule in its docstring."""
    job.design.check_single("A Python function")
    return render("skeleton.py", job.design, job=job)


def _vectors(job: Job, design: Design, skeleton: bool) -> BaseVectors:
    """Return the testbench's inputs and expected outputs.

    They are less strict for a `skeleton`, which is an empty module for the user to fill in.
    """
    if not job.learns:
        return PredictorVectors(design, job.samples if has_data(job) else None)
    return FullVectors(design, job if has_data(job) else None, strict=not skeleton)


def _readme(job: Job, design: Design, top: TopLevel | None, facts: dict[str, Any]) -> str:
    """Return the text of an export's README. `facts` are values to fill into its template."""
    name = facts["circuit"]
    facts = facts | {"title": title_for(name), "about": describe_design(design)}
    facts |= {"meaning": describe_meaning(job), "top": top}
    facts["scaling"] = None if design.scaling else job.samples.scaling  # what the user has to do
    facts["hdl_files"] = [file for file in facts["rtl"] | facts["bench"] if ".txt" not in file]
    if top:
        facts |= {"folder": project_folder(name), "vendor": VENDOR_TOOLS.get(top.board.family)}
        facts |= {"bitstream": name + flashing.SUFFIXES[top.board.family][0], "leds": LEDS}
    return render(README, design, **facts)


def title_for(name: str) -> str:
    """Return the first line of the README of the export `name`."""
    return TITLE if name == NAME else f"{TITLE}: {name}"


def write_export(folder: OutputFolder, name: str, files: dict[str, str]) -> list[Path]:
    """Write the files of the export `name`, and return their paths.

    README.md belongs to the first export in a folder, so a later one gets README-NAME.md.
    """
    readme = README
    if (folder.path / README).is_file():
        title = (folder.path / README).read_text("utf-8", "replace").partition("\n")[0]
        if title.startswith(TITLE) and title != title_for(name):
            readme = f"README-{name}.md"
    files = {readme if file == README else file: text for file, text in files.items()}
    # An earlier export's bus or board would still build, but around a design that it does not fit.
    stale = {f"{name}{ending}.{suffix}" for ending in BUS_ENDINGS for suffix in SUFFIXES.values()}
    stale |= {f"{name}.rdl", *firmware_file_names(name), *project_file_names(name)}
    return folder.write(files, stale)
