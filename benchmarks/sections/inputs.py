"""What binary scaling does to accuracy and to the circuit, and what narrow inputs save."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

import perceptron_machine as pm

from .measuring import Row

FILES: dict[str, dict[str, Any]] = {
    "penguins.csv": {"label": "species", "drop": "island,sex,year", "missing": "drop"},
    "wdbc.data": {"label": 2, "drop": 1},
    "diabetes.arff": {},
}
TRAINING: dict[str, Any] = {"order": "shuffle", "keep": "average", "holdout": 0.2, "trace": False}
SPLITS = 10


def held_out_percent(path: Path, scale: Any, engine: str) -> float:
    """Return the test accuracy with this scaling, as the mean over the seeds 0 to 9."""
    options = {"scale": scale, "engine": engine, **TRAINING, **FILES[path.name]}
    return 100 * mean(pm.run(path, seed=seed, **options).test.accuracy for seed in range(SPLITS))


def measure(data: Path) -> Iterator[Row]:
    for name in FILES:
        yield f"{name}: % right, unscaled", held_out_percent(data / name, None, "fixed"), "", None
        standard = held_out_percent(data / name, "standard", "fixed")
        yield "  standard", standard, "", None
        yield (
            "  binary",
            held_out_percent(data / name, "binary", "fixed"),
            ">=",
            round(standard - 1, 2),
        )
    penguins = FILES["penguins.csv"] | {"positive": "Gentoo"}
    for core in "parallel", "folded":
        job = pm.plan(data / "penguins.csv", scale="binary", core=core, **penguins)
        for layer, design in ("with", job.design), ("without", job.design.unscaled):
            fit = pm.estimate(design, "ulx3s-25f")
            yield f"penguins, {core}, {layer} the layer: ECP5, cells", fit.logic_cells, "", None
            yield "  MHz", fit.fmax_mhz, "", None
    for form in "bipolar", "Q2.0", "UQ3.0":
        fit = pm.estimate(None, "icebreaker", inputs=12, input_format=form, weight_format="Q9.0")
        yield f"12 inputs in {form}, Q9.0 weights: UP5K, DSPs", fit.dsps, "==", 0
        yield "  cells", fit.logic_cells, "", None
        yield "  MHz", fit.fmax_mhz, ">=", 12
