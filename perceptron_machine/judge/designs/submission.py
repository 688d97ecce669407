"""`Submission`: a user's design, and how it is to be judged."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from perceptron_model.errors import InputError, check_choice
from perceptron_model.files import PathLike

from ..blocks import BLOCKS
from ..port_maps.port_map import DESIGN_KEYS, PortMap
from ..user_rtl import check_engine
from ..user_rtl.files import name_of
from ..user_rtl.sources import Parameter, Sources, as_paths, gather_sources

TOP = "perceptron"


@dataclass(frozen=True)
class Submission:
    """`files` are HDL files, file lists or folders. `top` and `parameters` go before the map's.

    Settings that cannot be used raise at once. The files are first read by `sources`.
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
            self.ports.check_keys(BLOCKS[self.block].keys if self.block else DESIGN_KEYS)

    @property
    def name(self) -> str:
        return name_of(dict.fromkeys(as_paths(self.files)))

    @property
    def named_top(self) -> str | None:
        return self.top or (self.ports.top if self.ports else None)

    def sources(self) -> Sources:
        found = gather_sources(as_paths(self.files), as_paths(self.includes))
        parameters = {**(self.ports.parameters if self.ports else {}), **self.parameters}
        top = self._top(found)
        if self.block:
            parameters = BLOCKS[self.block].parameters(found.modules.get(top, ""), parameters)
        return replace(found, top=top, parameters=parameters)

    def _top(self, sources: Sources) -> str:
        """The module that is named, or has the usual name, or else is the only outermost one."""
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
        if any("`include" in path.read_text("latin-1") for path in sources.files) and (
            self.named_top or not candidates
        ):
            return top  # an included file may have it
        raise InputError(
            f"{sources.name} has no module `{top}`. Name the top module with `top`. It has: "
            f"{', '.join(modules)}."
        )
