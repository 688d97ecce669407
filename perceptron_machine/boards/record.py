"""The small JSON file beside a bitstream, which says that it is ours and for which board."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from perceptron_model.errors import InputError

from .catalog import Board

NAME, VERSION = "perceptron_build.json", 1


@dataclass(frozen=True)
class Record:
    version: int
    board: str
    loader: str | None
    bitstream: str
    sha256: str

    def describes(self, path: Path) -> bool:
        return path.name == self.bitstream and _digest(path.read_bytes()) == self.sha256


def _digest(bitstream: bytes) -> str:
    return hashlib.sha256(bitstream).hexdigest()


def text(board: Board, name: str, bitstream: bytes, summary: dict[str, Any]) -> str:
    own = vars(Record(VERSION, board.name, board.loader, name, _digest(bitstream)))
    return json.dumps(own | summary | own, indent=2) + "\n"


def read(folder: Path) -> Record | None:
    path = folder / NAME
    if not path.is_file():
        return None
    try:
        found = msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=Record)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is damaged: {error}. Remove it, and build again.") from None
    if found.version != VERSION:
        raise InputError(f"{path} is from another release. Remove it, and build again.")
    return found
