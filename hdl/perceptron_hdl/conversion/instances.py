"""An instance of a module that is converted apart. MyHDL itself flattens every design."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from myhdl import block, delay, instance

from .signals import Block, Wire


class _Connections:
    """A port map, which is text only once the converter has named the signals."""

    def __init__(self, pattern: str, wires: dict[str, Wire]) -> None:
        self.pattern, self.wires = pattern, wires

    def __str__(self) -> str:
        lines = (self.pattern.format(port, wire._name) for port, wire in self.wires.items())
        return ",\n".join(lines)


@block
def module_instance(
    module: str, label: str, wires: dict[str, Wire], inputs: Collection[str]
) -> Block:
    """Connects `wires` to the module's ports, by name. MyHDL's own simulator sees nothing here."""
    for port, wire in wires.items():
        wire._markUsed()
        if port in inputs:
            wire.read = True
        else:
            wire.driven = "wire"
    verilog = _Connections("    .{}({})", wires)  # noqa: F841
    vhdl = _Connections("    {} => {}", wires)  # noqa: F841

    @instance
    def nothing() -> Any:
        yield delay(0)

    return nothing


module_instance.verilog_code = "$module $label (\n$verilog\n);"
module_instance.vhdl_code = "$label: entity work.$module port map (\n$vhdl\n);"
