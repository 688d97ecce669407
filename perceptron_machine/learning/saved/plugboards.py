"""Reads and writes a plugboard, the wiring from pixels to the Mark I's feature detectors.

The file is plain text that users can edit.
"""

from __future__ import annotations

import re

from perceptron_model.design import MAX_CIRCUIT_INPUTS
from perceptron_model.errors import InputError
from perceptron_model.files import PathLike, whole_file
from perceptron_model.mark1.plugboard import Plugboard

from ...data.source import Lines, open_source
from ...signatures import public

VERSION = 1
_CONNECTION = re.compile(r"([+-]?)r([0-9]{1,5})c([0-9]{1,5})")


@public
def save_plugboard(board: Plugboard, path: PathLike) -> None:
    """Write the Mark I's wiring as text, with a line of pixels for each feature detector."""

    def connection(cell: int) -> str:
        row, column = divmod(abs(cell) - 1, board.width)
        return f"{'+' if cell > 0 else '-'}r{row + 1}c{column + 1}"

    lines = [
        f"# perceptron-plugboard {VERSION}",
        "# An association unit a line. +r2c3 excites it from row 2, column 3; -r2c3 inhibits it.",
        f"retina: {board.height}x{board.width}",
        f"threshold: {board.threshold}",
        *(" ".join(map(connection, unit)) for unit in board.units),
    ]
    with whole_file(path) as scratch:
        scratch.write_text("\n".join(lines) + "\n", encoding="ascii", newline="\n")


def parse_retina(text: object, place: str) -> tuple[int, int]:
    """Read a picture size such as 20x20, and return the height and width.

    `place` names the option or file line that the text came from, for an error message.
    """
    match = re.fullmatch(r"([0-9]{1,5})(?:\s*[x×]\s*([0-9]{1,5}))?", str(text).strip().lower())
    size = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
    if not 1 <= size[0] * size[1] <= MAX_CIRCUIT_INPUTS:
        raise InputError(
            f"{place}: {text!r} is not a retina. Write rows x columns, such as 20x20, with at most "
            f"{MAX_CIRCUIT_INPUTS:,} cells."
        )
    return size


@public
def load_plugboard(path: PathLike) -> Plugboard:
    """Read a Mark I wiring file. Letter case, blank lines and comments after # do not matter."""
    settings: dict[str, tuple[str, str]] = {}
    lines: list[tuple[str, list[str]]] = []
    with open_source(path) as source:
        for number, text in enumerate(Lines(source), 1):
            place, text = f"{source.name}, line {number}", text.lower()
            version = re.match(r"\W*perceptron-plugboard\s+([0-9]{1,9})", text)
            if version and int(version[1]) > VERSION:
                raise InputError(f"{place}: this plugboard is from a newer release. Upgrade.")
            words = re.findall(r'[^\s,;:="]+', text.partition("#")[0])
            if words and words[0] in ("retina", "threshold"):
                if words[0] in settings:
                    raise InputError(f"{place}: {words[0]} is given twice. Keep one.")
                settings[words[0]] = place, " ".join(words[1:])
            elif words:
                lines.append((place, words))
            if len(lines) > MAX_CIRCUIT_INPUTS:
                raise InputError(f"{place}: the limit is {MAX_CIRCUIT_INPUTS:,} units. Use fewer.")
    for name, example in (("retina", "20x20"), ("threshold", "1")):
        if name not in settings:
            raise InputError(f"{path} is not a whole plugboard. Add a line `{name}: {example}`.")
    height, width = parse_retina(settings["retina"][1], settings["retina"][0])
    place, threshold = settings["threshold"]
    if not re.fullmatch(r"[+-]?[0-9]{1,9}", threshold):
        raise InputError(f"{place}: the threshold must be a whole number, not {threshold!r}.")
    units = tuple(
        tuple(_cell(word, height, width, place) for word in words) for place, words in lines
    )
    try:
        return Plugboard(height, width, int(threshold), units)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _cell(word: str, height: int, width: int, place: str) -> int:
    """Convert a connection such as -r2c3 (row 2, column 3) to its pixel's number, from 1.

    The number is negative after a minus sign, which means that the pixel counts against the
    detector.
    """
    match = _CONNECTION.fullmatch(word)
    if not match:
        raise InputError(
            f"{place}: {word[:40]!r} is not a connection. Write +r2c3 or -r2c3, or start a comment "
            "with #."
        )
    row, column = int(match[2]), int(match[3])
    if not (1 <= row <= height and 1 <= column <= width):
        raise InputError(
            f"{place}: {word} is off the retina. Rows count from 1 to {height}, and columns from 1 "
            f"to {width}."
        )
    return ((row - 1) * width + column) * (-1 if match[1] == "-" else 1)
