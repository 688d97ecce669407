"""Finding the HDL files of a user's design, and the modules in them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from perceptron_model.errors import InputError
from perceptron_sim.sources import Language

from .file_list import FileList, read_list
from .files import Rtl, name_of, rtl_files

Parameter = bool | int | float | str
IDENTIFIER = r"[A-Za-z_][A-Za-z0-9_$]*"
VHDL_SUFFIXES = ".vhd", ".vhdl"
HDL_SUFFIXES = ".v", ".sv", *VHDL_SUFFIXES

_NUMBER = r"-?\d+(\.\d+)?|-?\d*'[sS]?[bodhBODH][0-9a-fA-F_]+"
_TESTBENCH = re.compile(r"(^|_)(tb|testbench)($|_)", re.IGNORECASE)
_NOT_CODE = {
    "verilog": re.compile(r'//[^\n]*|/\*.*?\*/|"[^"\n]*"', re.DOTALL),
    "vhdl": re.compile(r"""--[^\n]*|/\*.*?\*/|'"'|"[^"\n]*\"""", re.DOTALL),
}
_UNIT = {
    "verilog": re.compile(r"\bmodule\s+(?:automatic\s+)?([\w$]+)(.*?)(?=\bendmodule\b|\Z)", re.S),
    "vhdl": re.compile(
        r"\b(?:entity|architecture\s+\w+\s+of)\s+(\w+)\s+is\b(.*?)"
        r"(?=\b(?:entity|architecture\s+\w+\s+of)\s+\w+\s+is\b|\Z)",
        re.S,
    ),
}


@dataclass(frozen=True)
class Sources:
    """The HDL files of a user's design, with all else that a compiler needs.

    `name` is the design's name in messages. `parameters` are those of the module `top`.
    """

    name: str
    files: tuple[Path, ...]
    language: Language
    includes: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()
    top: str = "perceptron"
    parameters: Mapping[str, Parameter] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in (self.top, *self.parameters):
            if not re.fullmatch(IDENTIFIER, name):
                raise InputError(f"{name!r} cannot be the name of a module or of a parameter.")
        for name, value in self.parameters.items():
            if not re.fullmatch(r"[\w ./'+-]*", str(value), re.ASCII):
                raise InputError(f"The parameter {name} must be a number or plain text.")

    def literals(self) -> dict[str, str]:
        """Return each parameter's value as a literal of the design's language."""

        def literal(value: Parameter) -> str:
            text = str(value)
            if text.lower() in ("true", "false"):
                if self.language == "vhdl":
                    return text.lower()
                return "1" if text.lower() == "true" else "0"
            return text if re.fullmatch(rf"{_NUMBER}|'[01]'", text) else f'"{text}"'

        return {name: literal(value) for name, value in self.parameters.items()}

    @cached_property
    def modules(self) -> dict[str, str]:
        """The source code of each module or entity, by its name. VHDL is put into lower case."""
        found: dict[str, str] = {}
        for path in self.files:
            for name, body in _UNIT[self.language].findall(code_of(path, self.language)):
                found[name] = found.get(name, "") + body
        return found

    def outermost(self) -> list[str]:
        """Return the possible top modules: those that have ports, and that no other instantiates.

        A module without ports, such as a testbench, is ignored.
        """
        is_vhdl = self.language == "vhdl"
        has_ports = r"\bport\s*\(" if is_vhdl else r"\b(input|output)\b"
        header = r"\bend\b" if is_vhdl else r"\b(task|function)\b"
        bodies = {
            name: body
            for name, body in self.modules.items()
            if re.search(has_ports, re.split(header, body)[0])
        }
        use = r":\s*(entity\s+\w+\.|component\s+)?{}\b" if is_vhdl else r"\b{}(\s*#|\s+\w+\s*[(\[])"
        return [
            name
            for name in bodies
            if not any(re.search(use.format(re.escape(name)), body) for body in bodies.values())
        ]


def code_of(path: Path, language: Language) -> str:
    """Return the text of an HDL file, with its comments and strings replaced by spaces.

    Each byte becomes one character, so that a position in the text is also a position in the file.
    """
    data = path.read_bytes()
    text = (data.lower() if language == "vhdl" else data).decode("latin-1")
    return _NOT_CODE[language].sub(lambda found: re.sub(r"[^\r\n]", " ", found[0]), text)


def as_paths(given: Rtl | None) -> list[Path]:
    """Turn one path, several paths or None into a list of paths."""
    return list(map(Path, [given] if isinstance(given, str | os.PathLike) else given or ()))


def list_files(given: Iterable[Path]) -> FileList:
    """Expand files, file lists and folders into HDL files, include folders and macros."""
    found = FileList()
    for path in given:
        if path.is_dir():
            found.files += _in_folder(path)
            found.includes += sorted({header.parent for header in path.rglob("*.*vh")})
        elif path.suffix.lower() == ".f" and path.is_file():
            read_list(path, found)
        else:
            found.files.append(path)
    return found


def gather_sources(given: Iterable[Path], includes: Iterable[Path] = ()) -> Sources:
    """Collect a design's sources from files, file lists and folders, all in one language."""
    given = list(dict.fromkeys(given))
    listed = list_files(given)
    files, includes = rtl_files(listed.files), [*includes, *listed.includes]
    vhdl = [path for path in files if path.suffix.lower() in VHDL_SUFFIXES]
    if vhdl and len(vhdl) < len(files):
        other = next(path for path in files if path not in vhdl)
        raise InputError(
            f"{vhdl[0]} is VHDL and {other} is not. No simulator here runs both in one design."
        )
    if vhdl and (includes or listed.defines):
        raise InputError("VHDL has no include folders or macros. Leave them out.")
    for folder in includes:
        if not folder.is_dir():
            raise InputError(f"There is no folder {folder}. Give `include` a folder.")
    language: Language = "vhdl" if vhdl else "verilog"
    return Sources(name_of(given), tuple(files), language, tuple(includes), tuple(listed.defines))


def _in_folder(folder: Path) -> list[Path]:
    """Return the HDL files in a folder and below it, without its testbenches and hidden files."""
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in HDL_SUFFIXES
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not _TESTBENCH.search(path.stem)
    ]
    if not files:
        raise InputError(f"{folder} holds no design: no file ends in {', '.join(HDL_SUFFIXES)}.")
    # SystemVerilog's packages must compile before the files that import them.
    return sorted(files, key=lambda path: "endpackage" not in code_of(path, "verilog"))
