"""Measures how many planted faults an export's testbench catches, on every core.

python benchmarks/faults.py [--count 300] [--seed 1] [--missed] [CORE ...]
"""

import argparse
import sys
import tempfile
from typing import get_args

import perceptron_machine as pm
from mutation import Faults, plant_faults
from perceptron_model.design import Core

TARGET = 0.98
DATA = "four-dots"
# A rate that is no power of two, on a grid that rounds its steps, so that no part is trivial.
OPTIONS: dict = {"input_format": "Q3.2", "weight_format": "Q5.3", "rate": 0.375}


def measure(core: Core, count: int, seed: int) -> Faults:
    """Export one core, and run its testbench on `count` planted faults."""
    with tempfile.TemporaryDirectory() as folder:
        paths = pm.export(DATA, folder, core=core, **OPTIONS)
        files = {path.name: path.read_text(encoding="utf-8") for path in paths}
    return plant_faults(files, pm.plan(DATA, core=core, **OPTIONS).design, count, seed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cores", nargs="*", default=get_args(Core), metavar="CORE")
    parser.add_argument("--count", type=int, default=300, help="faults for each core")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--missed", action="store_true", help="list the faults that were missed")
    arguments = parser.parse_args()
    shares = []
    for core in arguments.cores:
        faults = measure(core, arguments.count, arguments.seed)
        shares.append(faults.share_caught)
        print(
            f"{core}: {len(faults.caught)} caught, {len(faults.missed)} missed, "
            f"{len(faults.harmless)} proven to change no port; "
            f"{faults.share_caught:.1%} (target {TARGET:.0%})",
            flush=True,
        )
        if arguments.missed:
            print(*faults.missed, sep="\n")
    return int(min(shares) < TARGET)


if __name__ == "__main__":
    sys.exit(main())
