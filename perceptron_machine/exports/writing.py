"""Writing an export into a folder that may hold a user's own files, and other exports."""

from __future__ import annotations

from pathlib import Path

from perceptron_model.files import PathLike

from ..boards.fitting import Top
from ..boards.project import generated_files
from ..folders import OutputFolder
from ..judge.blocks.task import block_task_files
from ..learning.planning.circuits import CircuitPlan
from ..options import input_files
from .bus import bus_file_names
from .contents import README, TITLE, export_files, title_for
from .request import Request


def write_request(
    request: Request, plan: CircuitPlan, top: Top | None, out: PathLike, *, force: bool
) -> list[Path]:
    """Write a whole design or one block's task, and return the files' paths."""
    folder = OutputFolder(out, force=force, inputs=input_files(request.data, request.options))
    if request.block is None:
        name, files = request.name, export_files(request, plan, top)
    else:
        name, files = block_task_files(plan.design, request.block, request.lang, request.name)
    readme = _readme_name(folder.path, name)
    files = {readme if file == README else file: text for file, text in files.items()}
    # An earlier export's top level would still build, but around a design that it does not fit.
    return folder.write(files, stale=generated_files(name) | bus_file_names(name))


def _readme_name(folder: Path, name: str) -> str:
    """README.md belongs to the first export in a folder."""
    if not (folder / README).is_file():
        return README
    title = (folder / README).read_text(encoding="utf-8", errors="replace").partition("\n")[0]
    return f"README-{name}.md" if title.startswith(TITLE) and title != title_for(name) else README
