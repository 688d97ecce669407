"""Writing what a request asks for: a whole design, or one block's task."""

from __future__ import annotations

from pathlib import Path

from perceptron_model.files import PathLike

from ..fpga.fitting import Top
from ..planning.circuits import CircuitPlan
from .blocks import write_block_task
from .contents import export_files
from .folder import write_export
from .request import Request


def write_request(
    request: Request, plan: CircuitPlan, top: Top | None, out: PathLike
) -> list[Path]:
    if request.block is None:
        return write_export(export_files(request, plan, top), request.name, out)
    return write_block_task(plan.design, request.block, out, lang=request.lang, name=request.name)
