"""Reading a file list (.f), as simulators take it after -f.

A list may hold files, comments, +incdir+, +define+, -I, -D, -v, -f and -F.
"""

from __future__ import annotations

import codecs
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from perceptron_model.errors import InputError

_WORD = re.compile(r'"([^"\n]*)"|(?://|#)[^\n]*|/\*.*?\*/|(\S+)', re.DOTALL)
_TAKES_NEXT_WORD = "-f", "-F", "-v", "-I", "-D"
_CHANGES_NOTHING = "-sv", "-sverilog"


@dataclass
class FileList:
    """The files, include folders and macros that some file lists name.

    `defines` holds texts such as WIDTH=8, and `lists` the file lists that were read.
    """

    files: list[Path] = field(default_factory=list)
    includes: list[Path] = field(default_factory=list)
    defines: list[str] = field(default_factory=list)
    lists: list[Path] = field(default_factory=list)


def text_of(path: Path) -> str:
    """Read a text file in UTF-8, or in the UTF-16 that PowerShell's > writes."""
    data = path.read_bytes()
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
    return "\n".join(text.splitlines())


def read_list(path: Path, found: FileList) -> None:
    """Add all that a file list names to `found`, following any lists that it names in turn."""
    if path.resolve() in map(Path.resolve, found.lists):
        return
    found.lists.append(path)
    text = text_of(path)
    words = (match for match in _WORD.finditer(text) if match[1] or match[2])
    for match in words:
        line = text.count("\n", 0, match.start()) + 1
        place, word, option = f"{path}, line {line}", match[1] or match[2], ""
        if word in _CHANGES_NOTHING:
            continue
        if word in _TAKES_NEXT_WORD:
            following = next(words, None)
            if following is None:
                raise InputError(f"{place}: {word} needs a name after it.")
            option, word = word, following[1] or following[2]
        elif joined := re.fullmatch(r"(-[ID]|\+incdir\+|\+define\+)(.+)", word):
            option, word = joined.groups()
        elif word.startswith(("-", "+")):
            raise InputError(
                f"{place}: {word} is not understood. A list may hold files, +incdir+, +define+, "
                "-I, -D, -v, -f and -F. Take out the rest."
            )
        # One +incdir+ or +define+ may carry several values, with a + between them.
        values = filter(None, word.split("+")) if option.startswith("+") else [word]
        for value in values:
            if option in ("-D", "+define+"):
                found.defines.append(value)
            elif option in ("-I", "+incdir+"):
                found.includes.append(_locate(value, path, place, is_folder=True))
            elif option in ("-f", "-F"):
                read_list(_locate(value, path, place), found)
            else:
                found.files.append(_locate(value, path, place))


def _locate(name: str, listing: Path, place: str, *, is_folder: bool = False) -> Path:
    """Find a path that a file list names: beside the list, or else in the current folder."""
    name = os.path.expandvars(name).replace("\\", "/")
    for path in (listing.parent / name, Path(name)):
        if (os.path.isdir if is_folder else os.path.isfile)(path):
            return path
    raise InputError(
        f"{place}: there is no {'folder' if is_folder else 'file'} {name}. Give its path from "
        "the list's folder, in double quotes if it has a space."
    )
