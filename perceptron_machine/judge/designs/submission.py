"""`Submission` names the files of a user's design, and says how it is to be judged."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from perceptron_model.errors import InputError, check_choice
from perceptron_model.files import PathLike

from ..blocks import BLOCKS, BlockName
from ..ports.port_map import DESIGN_KEYS, FUNCTION_KEYS, PortMap, Ports, read_port_map
from ..user_rtl import check_engine
from ..user_rtl.files import Rtl, name_of
from ..user_rtl.sources import Parameter, Sources, as_paths, gather_sources

TOP = "perceptron"

Parameters = Mapping[str, Parameter] | str | Iterable[str]
"""A module's parameters are given as names and values, or as texts such as "WIDTH=8"."""


@dataclass(frozen=True)
class Submission:
    """A user's design, with the settings by which it is to be judged.

    `files` are HDL files, file lists or folders. `ports` is a port map, which says what the
    design's ports are for. `top` and `parameters` override those in it. Settings that cannot be
    used raise at once, but the files are not read until `sources` is called.
    """

    files: Sequence[PathLike]
    top: str | None = None
    ports: PortMap | None = None
    block: str | None = None
    engine: str = "auto"
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    includes: Sequence[PathLike] = ()

    def __post_init__(self) -> None:
        check_engine(self.engine)
        if self.block is not None:
            check_choice("block", self.block, list(BLOCKS))
        if self.ports:
            keys = BLOCKS[self.block].keys if self.block else DESIGN_KEYS | FUNCTION_KEYS
            self.ports.check_keys(keys, {})

    @property
    def name(self) -> str:
        """The name by which messages refer to the design: its files, as the user gave them."""
        return name_of(dict.fromkeys(as_paths(self.files)))

    @property
    def options(self) -> dict[str, object]:
        """Its settings by the names of their options. Those that were not given are false."""
        found: dict[str, object] = {"top": self.top, "ports": self.ports, "block": self.block}
        found |= {"parameter": self.parameters, "include": self.includes}
        return found | {"engine": self.engine != "auto"}

    @property
    def named_top(self) -> str | None:
        """The top module that the user named, in `top` or in the port map, or None."""
        return self.top or (self.ports.get("top") if self.ports else None)

    @property
    def all_parameters(self) -> dict[str, Parameter]:
        """The parameters in the port map, and over them those that were given as options."""
        return {**(self.ports.get("parameters", {}) if self.ports else {}), **self.parameters}

    def sources(self) -> Sources:
        """Read the files, and return them with the top module and its parameters."""
        found = gather_sources(as_paths(self.files), as_paths(self.includes))
        top, parameters = self._top(found), self.all_parameters
        if self.block:
            parameters = BLOCKS[self.block].parameters(found.modules.get(top, ""), parameters)
        return replace(found, top=top, parameters=parameters)

    def _top(self, sources: Sources) -> str:
        """Choose the top module: the one named, the one with the usual name, or the outermost."""
        usual = BLOCKS[self.block].module if self.block else TOP
        top, modules = self.named_top or usual, sources.modules
        top = top.lower() if sources.language == "vhdl" else top
        if top in modules or not modules:
            return top
        candidates = sources.outermost()
        if self.block:  # as an export names them
            candidates = [name for name in modules if name.endswith(f"_{usual}")] or candidates
        if len(candidates) == 1 and not self.named_top:
            return candidates[0]
        has_includes = any("`include" in path.read_text("latin-1") for path in sources.files)
        if has_includes and (self.named_top or not candidates):
            return top  # an included file may have it
        raise InputError(
            f"{sources.name} has no module `{top}`. Name the top module with `top`. It has: "
            f"{', '.join(modules)}."
        )


def make_submission(
    rtl: Rtl,
    top: str | None = None,
    parameter: Parameters | None = None,
    include: Rtl | None = None,
    ports: Ports | None = None,
    block: BlockName | None = None,
    engine: str = "auto",
) -> Submission:
    """Make a `Submission` from the keywords that users give to `compare` and `grade`."""
    port_map = None if ports is None else read_port_map(ports)
    parameters = _parameters(parameter or {})
    return Submission(as_paths(rtl), top, port_map, block, engine, parameters, as_paths(include))


def _parameters(given: Parameters) -> dict[str, Parameter]:
    """Return a module's parameters by name, reading any texts such as "WIDTH=8"."""
    if isinstance(given, Mapping):
        return dict(given)
    found: dict[str, Parameter] = {}
    for text in [given] if isinstance(given, str) else given:
        name, equals, value = map(str.strip, text.partition("="))
        if not (equals and value):
            raise InputError(f"`parameter` needs a name and a value, as in WIDTH=8, not {text!r}.")
        found[name] = value.strip('"')
    return found
