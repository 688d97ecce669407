"""The files of an export: the circuit, its testbench, a FuseSoC core file and a README."""

from __future__ import annotations

from typing import Any

from perceptron_hdl import predictor
from perceptron_model.design import Design
from perceptron_sim.sources import generate, machine_source
from perceptron_sim.testbench.files import SUFFIXES, facts_of, files_for
from perceptron_sim.testbench.full_vectors import FullVectors
from perceptron_sim.testbench.predictor_vectors import PredictorVectors
from perceptron_sim.testbench.vectors import BaseVectors

from ..boards.fitting import Top
from ..boards.project import project_facts, project_files
from ..learning.planning.circuits import CircuitPlan
from ..learning.wording.words import describe_design
from .bus import bus_facts, bus_files, register_map
from .header import MARK, board_header, circuit_header, marked
from .meaning import describe_meaning, scaling_of
from .request import NAME, Request
from .templates import render

TITLE = "# Exported by Perceptron Machine"
README = "README.md"


def title_for(name: str) -> str:
    """The README's first line."""
    return TITLE if name == NAME else f"{TITLE}: {name}"


def export_files(request: Request, plan: CircuitPlan, top: Top | None) -> dict[str, str]:
    """Every file's text, by its path in the export."""
    design, lang, name = top.design if top else plan.design, request.lang, request.name
    project = _project(request, top) if top else {}
    rtl, vectors = _circuit(request, design), _vectors(request, design, plan)
    bench = files_for(vectors, lang, name)
    registers = register_map(request, design)
    peripheral = bus_files(request, plan, registers) if registers else {}
    facts: dict[str, Any] = facts_of(vectors, name) | {"lang": lang}
    facts["bus"] = bus_facts(request, registers) if registers else None
    core = render("fusesoc.core", design, header=MARK, rtl=rtl, bench=bench, **facts)
    source = plan.job or plan.model
    readme = render(
        "README.md",
        design,
        title=title_for(name),
        about=describe_design(design),
        hdl_files=[file for file in rtl | bench if file.endswith(SUFFIXES[lang])],
        vectors=vectors,
        meaning=describe_meaning(source) if source else "",
        scales=bool(source and scaling_of(source)),
        project=project_facts(top, name) if top else None,
        **facts,
    )
    return rtl | peripheral | bench | {f"{name}.core": core, README: readme} | project


def _circuit(request: Request, design: Design) -> dict[str, str]:
    lang, name, suffix = request.lang, request.name, SUFFIXES[request.lang]
    file = f"{name}.{suffix}"
    if request.skeleton:
        return {file: render(f"skeleton.{suffix}", design, circuit=name)}
    if request.predict_only:
        files = generate(predictor.top, design, name=name, lang=lang)
    else:
        files = machine_source(design, lang, name)
    return files | {file: marked(file, files[file], *circuit_header(request, design))}


def _vectors(request: Request, design: Design, plan: CircuitPlan) -> BaseVectors:
    if request.predict_only:
        return PredictorVectors(design, plan.job.samples if plan.job else None)
    return FullVectors(design, plan.job, strict=not request.skeleton)


def _project(request: Request, top: Top) -> dict[str, str]:
    header, hdl = board_header(request, top), f".{SUFFIXES[request.lang]}"
    return {
        file: marked(file, text, *(header if file.endswith(hdl) else []))
        for file, text in project_files(top, request.lang, request.name).items()
    }
