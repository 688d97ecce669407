"""Measures a circuit that only predicts, beside the circuit that learned its weights.

python benchmarks/predictor.py WDBC_FILE [CORE ...]
"""

import argparse
import json
import shutil
from pathlib import Path
from typing import Any

import perceptron_machine as pm
from perceptron_sim import tools
from perceptron_sim.synthesis.yosys import synthesize

READING: dict[str, Any] = {"label": 2, "drop": 1, "scale": "standard"}
KINDS = {"logic cells": "ICESTORM_LC", "RAMs": "ICESTORM_RAM", "DSPs": "ICESTORM_DSP"}
PACK = ["--up5k", "--package", "sg48", "--json", "netlist.json", "--pack-only"]


def cells(data: Path | None, dsp: bool, **options: Any) -> dict[str, int]:
    """Return the cells, RAMs and DSPs that an export takes of an iCE40 UP5K, as nextpnr
    packs it.
    """
    with tools.scratch() as folder:
        pm.export(data, folder, **options)
        source = {"perceptron.v": (folder / "perceptron.v").read_text(encoding="utf-8")}
        shutil.copy(synthesize(source, "perceptron", "ice40", dsp) / "netlist.json", folder)
        tools.run("nextpnr-ice40", [*PACK, "--report", "report.json"], folder)
        use = json.loads((folder / "report.json").read_text())["utilization"]
    return {kind: use[name]["used"] for kind, name in KINDS.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wdbc", type=Path)
    parser.add_argument("cores", nargs="*", default=["folded", "serial"], metavar="CORE")
    arguments = parser.parse_args()
    model = pm.run(arguments.wdbc, engine="fixed", **READING)
    for core in arguments.cores:
        # The serial core has no multiplier, so DSPs make no difference to it.
        for dsp in (True,) if core == "serial" else (True, False):
            learning = cells(arguments.wdbc, dsp, core=core, **READING)
            predicting = cells(None, dsp, core=core, model=model, predict_only=True)
            figures = ", ".join(f"{predicting[kind]} of {learning[kind]} {kind}" for kind in KINDS)
            print(f"{core}{'' if dsp else ', with no DSP'}: {figures}", flush=True)


if __name__ == "__main__":
    main()
