"""Programs a board with openFPGALoader, and keeps the record of which board a bitstream is for."""

from __future__ import annotations

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec

from perceptron_model.errors import InputError, ToolError, keyword
from perceptron_model.files import PathLike
from perceptron_sim import tools

from ..options import Option
from ..signatures import public
from .catalog import Board, find_board
from .flow import TOOLCHAINS

LOADER = "openFPGALoader"
RECORD, RECORD_VERSION = "perceptron_build.json", 1
SUFFIXES = {family: [f".{toolchain.suffix}"] for family, toolchain in TOOLCHAINS.items()}
SUFFIXES |= {"xilinx": [".bit", ".bin"], "intel": [".svf", ".pof", ".rbf"]}
"""The kinds of bitstream file that each chip family takes. Our scripts make the first kind."""

# On iCE40 and Gowin parts, among others, the loader prints one of these and still exits with 0.
FAILURE = re.compile(r"\b(FAIL|Fail)\b|^Error\b|: Error$|, aborting\b|^Can't program", re.MULTILINE)
COLOUR = re.compile(r"\x1b\[[0-9;]*m")


@dataclass(frozen=True)
class BuildRecord:
    """The JSON file beside a bitstream, which says for which board that bitstream was built."""

    version: int
    board: str
    loader: str | None
    bitstream: str
    sha256: str

    def describes(self, path: Path) -> bool:
        """Return whether this file is the bitstream that was built, and is unchanged."""
        digest = hashlib.sha256(path.read_bytes()).hexdigest()
        return path.name == self.bitstream and digest == self.sha256


def record_text(board: Board, name: str, bitstream: bytes, figures: dict[str, Any]) -> str:
    """Return the JSON that records which board a bitstream is for, with its size and speed."""
    digest = hashlib.sha256(bitstream).hexdigest()
    record = BuildRecord(RECORD_VERSION, board.name, board.loader, name, digest)
    return json.dumps(figures | vars(record), indent=2) + "\n"


def _read_record(path: Path) -> BuildRecord | None:
    """Read a bitstream's record, or return None if there is no such file."""
    if not path.is_file():
        return None
    try:
        record = msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=BuildRecord)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is damaged: {error}. Remove it, and build again.") from None
    if record.version != RECORD_VERSION:
        raise InputError(f"{path} is from another release. Remove it, and build again.")
    return record


@public
def flash(
    bitstream: PathLike,
    board: Annotated[Board | PathLike | None, Option("The board.", "BOARD", "the build's")] = None,
    *,
    persist: Annotated[bool, Option("Write the board's flash, to outlast the power.")] = False,
    dry_run: Annotated[bool, Option("Only give the command, and do not run it.")] = False,
) -> list[str]:
    """Load a bitstream onto an FPGA board, and return the command line that does it.

    `bitstream` is a file, or a folder that `build` wrote. With `persist`, the board keeps it when
    the power is off. An iCE40 board always does, and so does a MAX 10 that is given a .pof file.
    """
    target = None if board is None else find_board(board)
    path, loader = _find_bitstream(Path(bitstream), target)
    if target and target.family == "intel":
        _check_intel_file(path, target, persist)
    name = f"./{path}" if str(path).startswith("-") else str(path)  # or it would pass for a flag
    arguments = ["-b", loader, "-f", name] if persist else ["-b", loader, name]
    if not dry_run:
        done = tools.run(LOADER, arguments, Path.cwd(), check=False, timeout=600)
        printed = COLOUR.sub("", done.stdout)
        if done.returncode or FAILURE.search(printed.replace(name, "")):
            raise ToolError(
                f"{LOADER} failed:\n{tools.tail(printed)}\nCheck that the board is plugged in "
                "and, on Linux, that openFPGALoader's udev rules are installed."
            )
    return [LOADER, *arguments]


def _check_intel_file(path: Path, board: Board, persist: bool) -> None:
    """Refuse a kind of bitstream file that this Intel chip cannot load, or cannot `persist`.

    On these chips, the kind of file decides whether it goes to RAM or to flash memory.
    """
    suffix = path.suffix.lower()
    if board.is_max10 and suffix == ".rbf":
        raise InputError(f"{path} cannot configure the {board.title}. Name a .svf or .pof file.")
    if persist and suffix == ".svf":
        remedy = "Convert the .sof to a .rbf with quartus_cpf, and name that."
        if board.is_max10:
            remedy = f"Name {path.with_suffix('.pof')}, which the export's build.sh also makes."
        raise InputError(f"`persist` cannot make {path} outlast the power. {remedy}")


def _find_bitstream(path: Path, board: Board | None) -> tuple[Path, str]:
    """Find the bitstream at `path`, which may be a build's folder.

    Return it with the name by which the programming tool knows its board.
    """
    record = _read_record((path if path.is_dir() else path.parent) / RECORD)
    if path.is_dir():
        if record is None:
            raise InputError(f"{path} holds no build. Run `perceptron build`, or name a bitstream.")
        path = path / Path(record.bitstream).name
    if not path.is_file():
        raise InputError(f"There is no bitstream {path}. Make one with `perceptron build`.")
    if record and record.describes(path):
        if board and board.name != record.board:
            raise InputError(
                f"{path} was built for {record.board}, and not for {board.name}. Build it again "
                f"with {keyword('board', board.name)}, or leave out `board`."
            )
        name, loader = record.board, board.loader if board else record.loader
    elif board is None:
        raise InputError(
            f"Nothing says which board {path} is for, or it has changed since it was built. "
            "Add `board`."
        )
    elif path.suffix.lower() not in SUFFIXES[board.family]:
        kinds = " or ".join(SUFFIXES[board.family])
        raise InputError(f"{path} is no bitstream for the {board.title}, which takes a {kinds}.")
    else:
        name, loader = board.name, board.loader
    if not loader:
        raise InputError(
            f"The file of board {name} does not name it for {LOADER}. Add a line such as "
            f'loader = "ice40_generic" (see `{LOADER} --list-boards`), and add `board`.'
        )
    return path, loader
