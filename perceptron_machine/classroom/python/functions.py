"""Judging a student's `update`, `train` or class by the weights that it learns, and its `predict`.

It passes if every answer is right. A fault is in doubt if anything suggests a right perceptron that
was written to another contract, or that has a start or an order of its own.
"""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import product
from typing import Any

from perceptron_model.errors import InputError, plural
from perceptron_model.training.job import Job

from ...judge.designs.checks import CORNERS, DATA
from ...judge.diffing.task import FLOAT_NOISE
from ...judge.ports.port_map import PortMap
from ...judge.slips import Lessons
from ...judge.slips.of_rule import OncePerPass
from ...judge.slips.worked_solution import MOST_VALUES, WorkedSolution, listed, work_sample
from ...judge.verdict import Fault, NotChecked, Verdict
from .answers import Answers, Convention, answers_in
from .running import Definition, Program, Result
from .trials import MOST_STEPS, Trial, step_trials, training_trials

CONTRACT = (
    "Write update(w, x, y, rate), train(X, y, rate, epochs), or a class with fit(X, y) and "
    "predict(X). Labels are 1 and -1, and the weights have the bias first."
)
USUAL_NAMES = {"rate": r"rate|eta|lr|alpha|step|^r$", "epochs": r"epoch|iter|pass|^[nt]$"}
"""Arguments go by position. But a parameter of another name may be meant for something else."""
WRONG_EPOCHS = {"epochs-ignored": "Each step is right, but it does not make the passes asked for."}
WRONG_PREDICT = {"wrong-predict": "Training is right. The label must be the sign of the score."}
PREDICTING_TRIALS, PREDICTED_POINTS = 8, 60


class Learning:
    """A student's function or class that learns, with its trials for the task `job`.

    With `is_doubled`, the job's rate is twice the one that the function is given.
    """

    def __init__(
        self, program: Program, definition: Definition, job: Job, ports: PortMap, is_doubled: bool
    ) -> None:
        self._program, self._definition, self._is_doubled = program, definition, is_doubled
        name, parameters = definition.name, definition.parameters
        # One that the teacher names may be called anything, so its first parameter tells.
        self._is_update = name == "update" or (name != "train" and parameters[0].startswith("w"))
        self._options = dict(zip(USUAL_NAMES, parameters[2 + self._is_update :], strict=False))
        labels = tuple(ports.get("target_values", (-1, 1)))
        self._stated = Convention(labels, ports.get("bias", "first"))
        trials = (step_trials if self._is_update else training_trials)(job, self._options)
        self._trials = [trial for trial in trials if trial.steps]
        self._is_cut_short = len(job.samples) * job.schedule.max_passes > MOST_STEPS
        self._replies: dict[object, tuple[list[Result], str | None]] = {}

    def verdict(self, predict: Definition | None) -> Verdict:
        """Judge its weights, and then the predictions of its class or of the function `predict`.

        If no weights come of it, `InputError` is raised.
        """
        name, trial = self._definition.name, self._trials[-1]
        verdict = Verdict(name, checked=(DATA, CORNERS))
        if self._is_cut_short:
            left_out = NotChecked(f"runs of over {MOST_STEPS:,} steps", "they would take too long")
            verdict = replace(verdict, not_checked=(left_out,))
        stated: list[tuple[Answers, bool]] = []
        for arrays in True, False:  # the contract allows code for either, NumPy arrays or lists
            stated += [(answers, arrays) for answers in self._answers(self._stated, arrays)]
            if any(not answers.wrong for answers, _ in stated):
                return self._with_predictions(verdict, predict, arrays)
        if not stated:
            no_weights = f"{name} does not give {len(trial.start)} weights."
            errors = (error for _, error in self._replies.values() if error)
            raise InputError(f"{next(errors, no_weights)} {CONTRACT}")
        stated.sort(key=lambda pair: len(pair[0].wrong))
        explained = ((*pair, pair[0].slips()) for pair in stated)
        best, arrays, slips = next((found for found in explained if found[2]), (*stated[0], {}))
        if not slips and not self._is_update and best.has_right_steps():
            slips = WRONG_EPOCHS
        verdict = replace(verdict, fault=_fault(name, *best.wrong[0])).with_slips(slips)
        return verdict.doubting(self._doubt(best, arrays, slips))

    def _doubt(self, best: Answers, arrays: bool, slips: Lessons) -> str | None:
        """Say how a function with these wrong answers may still be right work, if it may."""
        for option, name in self._options.items():
            if not re.search(USUAL_NAMES[option], name.lower()):
                return f"Its parameter {name} was given the {option}, and may mean something else."
        if slips == WRONG_EPOCHS:
            return None if "epochs" in self._options else "It has a limit on passes of its own."
        ways = product([(-1, 1), (0, 1)], ["first", "last", "negated"])
        others = [one for way in ways for one in self._answers(Convention(*way), arrays)]
        other = min([best, *others], key=lambda answers: len(answers.wrong))
        if not other.wrong or (other is not best and self._is_update and not slips):
            (no, yes), bias = other.convention
            return f"It seems to expect the labels {no} and {yes}, and the bias {bias}. {CONTRACT}"
        # Without a rate and a count of epochs from us, even right work may learn too little.
        may_learn = len(self._options) < 2 or any(answers.learns() for answers in others)
        if may_learn and not self._is_update and set(slips) <= {OncePerPass.name}:
            return "It may have a start, an order or labels of its own."
        return None

    def _arguments(self, trial: Trial, way: Convention) -> list[Any]:
        """Return the arguments for a trial, in the order of the contract."""
        x, y = [trial.real("x", row) for row in trial.x], [way.labels[y > 0] for y in trial.y]
        (rate,) = trial.real("w", [trial.right.arithmetic.rate / (1 + self._is_doubled)])
        if self._is_update:
            return [way.theirs(trial.real("w", trial.start)), x[0], y[0], rate]
        return [x, y, rate, trial.epochs]

    def _answers(self, way: Convention, arrays: bool) -> list[Answers]:
        """Run every trial, and return the answers for each place that could hold the weights."""
        # Only `update` is given weights, so for the others the place of the bias changes no call.
        key = way if self._is_update else way.labels, arrays
        if key not in self._replies:
            calls = [self._arguments(trial, way) for trial in self._trials]
            self._replies[key] = self._program.call(self._definition, calls, arrays=arrays)
        results, error = self._replies[key]
        return [] if error else answers_in(results, self._trials, way)

    def _with_predictions(
        self, verdict: Verdict, predict: Definition | None, arrays: bool
    ) -> Verdict:
        """Add to the verdict on right weights the check of the labels that they predict."""
        way, definition = self._stated, self._definition
        trials = self._trials[:: len(self._trials) // PREDICTING_TRIALS + 1]
        points = [x for trial in self._trials for x in trial.x][-PREDICTED_POINTS:]
        real = [trials[0].real("x", x) for x in points]
        if definition.kind == "class" and "predict" in definition.uses:
            calls = [self._arguments(trial, way) for trial in trials]
            results, error = self._program.call(definition, calls, arrays=arrays, points=real)
            is_as_stated = True
        elif definition.kind != "class" and predict:
            calls = [[way.theirs(t.real("w", t.steps[-1])), x] for t, x in product(trials, real)]
            results, error = self._program.call(predict, calls, arrays=arrays)
            is_as_stated = predict.parameters[0].startswith("w")
        else:
            return verdict
        labels = [label for result in results for label in result.get("", [])]
        if error or len(labels) != len(trials) * len(points) or not {*labels} <= {*way.labels, 0}:
            raise InputError(f"{error or 'predict gives no labels.'} {CONTRACT}")
        verdict = replace(verdict, checked=(*verdict.checked, "predict"))
        for (trial, x), label in zip(product(trials, points), labels, strict=True):
            score = trial.right.score(trial.steps[-1], x)
            if abs(score) > FLOAT_NOISE and label != (right := way.labels[score > 0]):
                message = f"predict gives {label:g}, which should be {right}."
                working = work_sample(trial.right, trial.steps[-1], x, None, "score")
                verdict = replace(verdict, fault=Fault("value", message, working=working))
                is_certain = is_as_stated and label in way.labels
                return verdict.with_slips(WRONG_PREDICT).doubting(None if is_certain else CONTRACT)
        return verdict


def _fault(name: str, trial: Trial, seen: list[float]) -> Fault:
    """Describe a trial in which the function `name` gave the wrong weights `seen`."""
    right, wanted = trial.right, trial.real("w", trial.steps[-1])
    place, working = "for this sample", work_sample(right, trial.start, trial.x[0], trial.y[0])
    if len(trial.x) > 1:
        place = f"for {len(trial.x):,} samples and {plural(trial.epochs, 'epoch')}"
        lines = [
            (f"after {listed(right, 'x', x)}, label {y:+d}", listed(right, "w", weights))
            for x, y, weights in zip(trial.x[:MOST_VALUES], trial.y, trial.steps[1:], strict=False)
        ]
        working = WorkedSolution((("start", listed(right, "w", trial.start)),), tuple(lines))
    (rate,) = trial.real("w", [right.arithmetic.rate])
    j = max(range(len(seen)), key=lambda j: abs(seen[j] - wanted[j]))
    theirs, ours = ([f"{w + 0.0:.12g}" for w in row] for row in (seen, wanted))
    message = (
        f"{name} gives the weights ({', '.join(theirs)}) {place}, at a rate of {rate:g}. They "
        f"should be ({', '.join(ours)}), bias first."
    )
    return Fault("value", message, trial.check, place, f"w{j}", theirs[j], ours[j], working=working)
