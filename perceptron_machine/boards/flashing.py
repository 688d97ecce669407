"""Programming a board with openFPGALoader."""

from __future__ import annotations

import re
from pathlib import Path

from perceptron_model.errors import InputError, ToolError, keyword
from perceptron_model.files import PathLike
from perceptron_sim import tools

from ..signatures import public
from . import record
from .catalog import Board, find_board

LOADER = "openFPGALoader"
SECONDS = 600
SUFFIXES = {
    "ice40": (".bin",),
    "ecp5": (".bit",),
    "gowin": (".fs",),
    "xilinx": (".bit", ".bin"),
    "intel": (".svf", ".pof", ".rbf"),
}

# On iCE40 and Gowin parts, among others, the loader prints one of these and still exits with 0.
FAILURE = re.compile(r"\b(FAIL|Fail)\b|^Error\b|: Error$|, aborting\b|^Can't program", re.MULTILINE)
COLOUR = re.compile(r"\x1b\[[0-9;]*m")


@public
def flash(
    bitstream: PathLike,
    board: Board | PathLike | None = None,
    *,
    persist: bool = False,
    dry_run: bool = False,
) -> list[str]:
    """Program a board with a bitstream, or with the one in a build's folder. Returns the command.

    With `persist`, it goes to the board's flash memory and outlasts the power, as it always does
    on iCE40 and with a MAX 10's .pof.
    """
    target = None if board is None else find_board(board)
    path, loader = _choose(Path(bitstream), target)
    if target and target.family == "intel":
        _check_intel_file(path, target, persist)
    name = f"./{path}" if str(path).startswith("-") else str(path)
    arguments = ["-b", loader, *["-f"] * persist, name]
    if not dry_run:
        done = tools.run(LOADER, arguments, Path.cwd(), check=False, timeout=SECONDS)
        printed = COLOUR.sub("", done.stdout)
        if done.returncode or FAILURE.search(printed.replace(name, "")):
            raise ToolError(
                f"{LOADER} failed:\n{tools.tail(printed)}\nCheck that the board is plugged in "
                "and, on Linux, that openFPGALoader's udev rules are installed."
            )
    return [LOADER, *arguments]


def _check_intel_file(path: Path, board: Board, persist: bool) -> None:
    """On Intel's chips the kind of file decides where it goes, whatever the loader is told."""
    suffix = path.suffix.lower()
    if board.is_max10 and suffix == ".rbf":
        raise InputError(f"{path} cannot configure the {board.title}. Name a .svf or .pof file.")
    if persist and suffix == ".svf":
        remedy = "Convert the .sof to a .rbf with quartus_cpf, and name that."
        if board.is_max10:
            remedy = f"Name {path.with_suffix('.pof')}, which the export's build.sh also makes."
        raise InputError(f"`persist` cannot make {path} outlast the power. {remedy}")


def _choose(path: Path, board: Board | None) -> tuple[Path, str]:
    """The file, and the board's name to the loader."""
    found = record.read(path if path.is_dir() else path.parent)
    if path.is_dir():
        if found is None:
            raise InputError(f"{path} holds no build. Run `perceptron build`, or name a bitstream.")
        path = path / Path(found.bitstream).name
    if not path.is_file():
        raise InputError(f"There is no bitstream {path}. Make one with `perceptron build`.")
    if found and found.describes(path):
        if board and board.name != found.board:
            raise InputError(
                f"{path} was built for {found.board}, and not for {board.name}. Build it again "
                f"with {keyword('board', board.name)}, or leave out `board`."
            )
        name, loader = found.board, board.loader if board else found.loader
    elif board is None:
        raise InputError(
            f"Nothing says which board {path} is for, or it has changed since it was built. "
            "Add `board`."
        )
    elif path.suffix.lower() not in SUFFIXES[board.family]:
        raise InputError(
            f"{path} is no bitstream for the {board.title}, which takes a "
            f"{' or '.join(SUFFIXES[board.family])} file."
        )
    else:
        name, loader = board.name, board.loader
    if not loader:
        raise InputError(
            f"The file of board {name} does not name it for {LOADER}. Add a line such as "
            f'loader = "ice40_generic" (see `{LOADER} --list-boards`), and add `board`.'
        )
    return path, loader
