"""Prints every figure of docs/performance.md beside its target, and exits 1 if one is missed.

    python benchmarks/performance.py [SECTION ...] [--data FOLDER]

Each section is a file in sections/. Some need the folder of public data that the page describes.
"""

from __future__ import annotations

import argparse
import sys
import warnings
from importlib import import_module
from pathlib import Path

SECTIONS = (
    "start",
    "cores",
    "pipelined",
    "inputs",
    "branches",
    "engines",
    "waiting",
    "models",
    "defaults",
    "scaling",
    "sonar",
    "digits",
    "homework",
    "lab",
)
NEED_DATA = "inputs", "waiting", "defaults", "sonar", "digits"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="|".join(SECTIONS))
    parser.add_argument("--data", type=Path)
    given = parser.parse_args()
    if unknown := set(given.sections) - set(SECTIONS):
        parser.error(f"there is no section {min(unknown)}")
    warnings.simplefilter("ignore")
    missed = 0
    for section in given.sections or SECTIONS:
        if section in NEED_DATA and not given.data:
            print(f"{section}: not measured without --data")
            continue
        rows = import_module(f"sections.{section}").measure(given.data)
        for name, figure, relation, target in rows:
            verdict = ""
            if target is not None:
                met = {"<=": figure <= target, ">=": figure >= target, "==": figure == target}
                missed += not met[relation]
                verdict = f"{relation} {target:<10,} {'met' if met[relation] else 'MISSED'}"
            shown = f"{figure:,.0f}" if figure >= 1000 else f"{figure:.4g}"
            print(f"{name:<56}{shown:>10}  {verdict}", flush=True)
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
