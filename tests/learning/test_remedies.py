"""A remedy is checked on the very run that its command makes, and agrees with the diagnosis."""

import re

import numpy as np
import pytest

import perceptron_machine as pm
from perceptron_machine.learning.wording.terminal import describe_run

pytestmark = pytest.mark.filterwarnings("ignore::perceptron_machine.DataWarning")


def overlapping(seed, rows=60):
    random, targets = np.random.default_rng(seed), np.arange(rows) % 2
    return pm.Samples((random.normal(size=(rows, 3)) + targets[:, None] * 1.5).round(2), targets)


@pytest.mark.parametrize("seed", range(12))
def test_a_remedy_holds_from_a_random_start(perceptron, seed):
    command = "compare", "movies", "--init=random", f"--seed={seed}", "--engine=fixed"
    printed = perceptron(*command, "--weight-format=Q3.2")
    if printed.status:
        remedy = re.search("Remedy: (.*) removes", printed.out)[1]
        assert perceptron(*command, *remedy.split()).status == 0
    else:
        assert "SAME" in printed.out


@pytest.mark.parametrize("seed", range(4))
def test_the_fewest_bits_hold_from_a_random_start(seed):
    options = {"init": "random", "seed": seed, "engine": "fixed"}
    found = pm.size("movies", around=1, **options)
    for trial in (trial for row in found.grid for trial in row if trial.figure is not None):
        formats = {"input_format": trial.input_format, "weight_format": trial.weight_format}
        assert pm.compare("movies", **formats, **options).same == trial.met


def test_a_remedy_keeps_the_margin_that_was_chosen():
    samples, options = overlapping(0), {"max_passes": 5, "engine": "fixed"}
    first = pm.compare(samples, margin="auto", input_format="Q4.1", **options)
    again = pm.compare(samples, **options, **first.summary()["first_difference"]["remedy"])
    assert again.same
    assert again.hardware.job.design.margin == first.hardware.job.design.margin > 0


def test_more_passes_are_not_offered_where_they_cannot_help():
    for seed in range(12):
        options = {"order": "shuffle", "scale": "standard", "keep": "average", "max_passes": 1}
        said = describe_run(pm.run(overlapping(seed), engine="fixed", **options))
        assert not ("more passes cannot help" in said and "--max-passes" in said), seed
