"""Measures the logic that each bus adds to a circuit on an iCE40 UP5K.

python benchmarks/bus.py
"""

import json
import shutil
from typing import Any, get_args

import perceptron_machine as pm
from perceptron_hdl.bus.registers import Bus
from perceptron_hdl.bus.top import bus_module
from perceptron_sim import tools
from perceptron_sim.synthesis.yosys import synthesize

DESIGNS: dict[str, dict[str, Any]] = {
    "four-dots": {"data": "four-dots"},
    "784 inputs, folded": {"data": None, "inputs": 784},
}
PACK = ["--up5k", "--package", "sg48", "--json", "netlist.json", "--pack-only"]


def cells(bus: Bus | None, **options: Any) -> tuple[int, int]:
    """Return the logic cells and block RAMs of an export's top module, as nextpnr packs it."""
    top = bus_module("perceptron", bus) if bus else "perceptron"
    with tools.scratch() as folder:
        pm.export(out=folder, bus=bus, **options)
        files = {"perceptron.v", f"{top}.v"}
        sources = {file: (folder / file).read_text(encoding="utf-8") for file in files}
        shutil.copy(synthesize(sources, top, "ice40") / "netlist.json", folder)
        tools.run("nextpnr-ice40", [*PACK, "--report", "report.json"], folder)
        use = json.loads((folder / "report.json").read_text())["utilization"]
    return use["ICESTORM_LC"]["used"], use["ICESTORM_RAM"]["used"]


def main() -> None:
    for title, options in DESIGNS.items():
        bare_cells, bare_rams = cells(None, **options)
        print(f"{title}: {bare_cells} logic cells and {bare_rams} RAMs alone")
        for bus in get_args(Bus):
            logic, rams = cells(bus, **options)
            print(f"  {bus} adds {logic - bare_cells} and {rams - bare_rams}", flush=True)


if __name__ == "__main__":
    main()
