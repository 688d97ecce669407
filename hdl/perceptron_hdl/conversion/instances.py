"""An instance of a module that is converted apart. MyHDL itself flattens every design."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from myhdl import _block

from .signals import Block, Wire


class Instance(_block._Block):
    """Connects `wires` to the module's ports, by name. MyHDL's own simulator sees nothing here.

    To MyHDL it is a block with nothing inside. MyHDL finds a block's parent a fixed number of
    calls up, so the function that makes this must be called by the parent itself.
    """

    def __init__(
        self,
        module: str,
        name: str,
        wires: Mapping[str, Wire],
        inputs: Collection[str],
        parameters: Mapping[str, int],
    ) -> None:
        self.module, self.name, self.parameters = module, name, parameters
        self.wires, self.inputs = wires, inputs
        self.label = ""
        self.callinfo = _block._getCallInfo()
        self.modctxt, self.callername = self.callinfo.modctxt, self.callinfo.name
        self.subs: list[Block] = []


def module_instance(
    module: str, label: str, wires: Mapping[str, Wire], inputs: Collection[str]
) -> Block:
    """An instance of a module that is in another file."""
    instance = Instance(module, label, wires, inputs, {})
    instance.label = label
    return instance
