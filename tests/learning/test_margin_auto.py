"""`margin="auto"`: chosen on the training samples alone, said, and saved as a number."""

import json

import numpy as np
import pytest

import perceptron_machine as pm
from perceptron_machine.learning.planning import validation


def blobs(rows, seed, classes=2):
    """Classes that overlap, in many inputs: there a margin helps."""
    rng, targets = np.random.default_rng(seed), np.arange(rows) % classes
    x = np.eye(classes, 12)[targets] * 9 + rng.normal(0, 4, (rows, 12))
    return pm.Samples(x.round(), targets, tuple("abc"[:classes]))


SETTINGS = {"max_passes": 4, "order": "shuffle"}


def test_the_choice_is_the_best_of_its_candidates_by_an_independent_count():
    samples = blobs(60, 0, classes=3)
    job = pm.plan(samples, margin="auto", **SETTINGS)
    folds = validation.held_out_folds(samples, 0)
    assert (np.sum(folds, axis=0) == 1).all()
    assert all(np.bincount(samples.targets[held]).tolist() == [4, 4, 4] for held in folds)

    def right(margin):
        parts = [(samples.take(~held), samples.take(held)) for held in folds]
        given = {"engine": "float", "margin": margin, **SETTINGS}
        return sum(pm.run(rest, test=held, **given).test.right for rest, held in parts)

    found, step = job.validation, (samples.x**2).sum(axis=1).mean() + 1
    assert found.margin == job.design.margin > 0
    assert (found.held_out, found.right, found.right_without) == (60, right(found.margin), right(0))
    assert all(found.right >= right(float(f"{k * step:.2g}")) for k in (1 / 4, 1, 4))


def test_neither_the_test_rows_nor_the_engine_have_a_say():
    samples = blobs(40, 1)
    alone = pm.plan(samples, margin="auto", **SETTINGS)
    wild = pm.Samples(samples.x * 100, 1 - samples.targets, samples.classes)
    tested = pm.run(samples, margin="AUTO", test=wild, engine="float", **SETTINGS)
    assert tested.job.validation == alone.validation


def test_a_lone_sample_of_a_class_is_never_held_out_and_enough_folds_are_enough():
    samples = pm.Samples(np.zeros((15001, 1)), np.append(np.arange(15000) % 2, 2), tuple("abc"))
    folds = validation.held_out_folds(samples, 0)
    assert [held.sum() for held in folds] == [3000, 3000] and not any(held[-1] for held in folds)


def test_the_command_says_the_margin_and_saves_the_number(perceptron, tmp_path):
    data, model = tmp_path / "blobs.csv", tmp_path / "model.json"
    blobs(40, 1).to_pandas().to_csv(data, index=False)
    run = "run", data, "--engine", "fixed", "--max-passes", 4
    said = perceptron(*run, "--margin", "auto", "--save", model).out
    margin = json.loads(model.read_text())["design"]["margin"]
    assert f"margin {margin:g} (chosen by validation: " in said and "of 40 held-out" in said
    stated = perceptron(*run, "--margin", margin, "--json").json
    assert (stated["margin"], stated["weights"]) == (margin, pm.load_model(model).weights.tolist())


def test_it_is_refused_where_there_is_nothing_to_validate_on(tmp_path):
    model = pm.run("or", engine="fixed")
    for refused in (
        lambda: pm.plan([[0], [1]], [0, 1], margin="auto"),
        lambda: pm.plan("or", model=model, margin="auto"),
        lambda: pm.export(None, tmp_path, inputs=2, margin="auto"),
        lambda: pm.HardwarePerceptron(margin="auto").partial_fit([[0], [1]], [0, 1], [0, 1]),
    ):
        with pytest.raises(pm.InputError, match=r"Give `?margin`? a number"):
            refused()
