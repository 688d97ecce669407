"""Working out how to call a student's perceptron function, and where its answer has the weights."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from perceptron_model.errors import InputError

from ...judge.slips.method import Method, Number
from .reading import EntryPoint
from .trials import FunctionTrial

NAMES = {
    "weights": r"((init|initial|start|old)_)?(ws?|wts|weights?|theta|coef)(_(init|old|vec))?",
    "bias": r"((init|initial|start|old)_)?(b|bias|w0|intercept)",
    "x": r"((train|training)_)?(xs?|x_?i|inputs?|features?|samples?|points?|data(set)?)(_train)?"
    r"|train(ing_set)?|rows|examples",
    "y": r"((train|training)_)?(y|ys|y_?i|t|d|labels?|targets?|desired|expected)(_train|_true)?",
    "rate": r"lr|eta0?|alpha|(l_|learn_|learning_?)?rate",
    "passes": r"((n|num|nb|max)_?)?(epochs?|passes|iters?|iterations)",
    "inputs": r"((n|num|nb|no_of|number_of)_?(inputs|features))|input_(size|dim)|dim",
    "margin": r"margin",
}
"""A parameter or an attribute has one of these roles if its name matches the role's pattern."""


def role_of(name: str) -> str | None:
    """Return what a parameter is for, such as "rate", going by its name, or None."""
    bare = name.lower().strip("_")
    return next((role for role, names in NAMES.items() if re.fullmatch(names, bare)), None)


class Convention(NamedTuple):
    """One guess at how a student's function expects its labels and its bias.

    `negative` is the label of the negative class, -1 or 0. `with_one` is whether each input vector
    includes a 1 for the bias, and `bias_last` whether the bias is the last weight. `joined` is
    "pairs" if samples come as (x, y), "rows" if each row ends in its label, and None if the labels
    are a separate argument.
    """

    negative: int = -1
    with_one: bool = False
    bias_last: bool = False
    joined: str | None = None

    def __str__(self) -> str:
        bias = "last" if self.bias_last else "first"
        joined = {None: "", "pairs": " in pairs (x, y)", "rows": " at the end of each row"}
        words = f"labels 1 and {self.negative}{joined[self.joined]}"
        if self.with_one:
            words += f", and a 1 for the bias {bias} in each sample"
        elif self.bias_last:
            words += ", and the bias as the last weight"
        return words


@dataclass(frozen=True)
class CallShape:
    """The way to call a student's function. `roles` says what each of its parameters is given.

    `steps` is true if a call learns one sample, and false if it runs the whole training.
    """

    roles: Mapping[str, str]
    steps: bool

    @staticmethod
    def of(entry: EntryPoint) -> CallShape:
        """Work out from its name what each parameter is for, and refuse one that is unclear."""
        names = *entry.constructor.names, *entry.signature.names
        required = *entry.constructor.required, *entry.signature.required
        roles = {name: role for name in names if (role := role_of(name))}
        roles = {n: role for n, role in roles.items() if role != "bias" or n in required}
        unknown = [name for name in required if name not in roles]
        taken = {role: name for name, role in roles.items()}
        is_many = re.fullmatch(
            "X.*|xs|samples|points|data.*|train.*|rows|examples", taken.get("x", "")
        )
        if unknown or "x" not in taken or not ("y" in taken or is_many):
            what = f"It is not clear what {unknown[0]} is" if unknown else "It needs both x and y"
            raise InputError(
                f"{entry.name}({', '.join(names)}) cannot be called. {what}. Write "
                "update(w, x, y, rate) or train(X, y, rate, epochs), and give any other parameter "
                "a default."
            )
        is_one = "weights" in taken and "passes" not in taken and not is_many
        return CallShape(roles, is_one and not entry.method)

    def takes(self, role: str) -> bool:
        """Return whether the function has a parameter for this role, such as "rate"."""
        return role in self.roles.values()

    @property
    def conventions(self) -> list[Convention]:
        """Every way in which the function might expect labels and bias, the most usual first."""
        ways = [False] if self.takes("bias") else [False, True]
        joins = [None] if self.takes("y") else ["pairs", "rows"]
        choices = product(joins, (-1, 0), ways, ways)
        return [Convention(n, one, last, joined) for joined, n, last, one in choices]

    def arguments(self, right: Method, trial: FunctionTrial, way: Convention) -> dict[str, Any]:
        """Return the keyword arguments with which to call a student's function for one test.

        `way` says how to write the labels and where to put the bias. `right` is the correct
        algorithm, which supplies the learning rate and the scale of fixed-point values.
        """

        def placed(bias: Any, rest: list[float]) -> list[float]:
            """Return the list `rest` with `bias` added first or last, as the student may expect."""
            return [*rest, bias] if way.bias_last else [bias, *rest]

        bias, *weights = (float(w / right.one_in("w")) for w in trial.start)
        x = [[float(xj / right.one) for xj in row] for row in trial.x]
        x = [placed(1.0, row) for row in x] if way.with_one and not right.rule.no_bias else x
        y = [1 if target else way.negative for target in trial.targets]
        pairs = list(zip(x, y, strict=True))
        samples = {None: x, "pairs": pairs, "rows": [[*row, label] for row, label in pairs]}
        is_apart = self.takes("bias") or (right.rule.no_bias and way.with_one)
        values = {
            "weights": weights if is_apart else placed(bias, weights),
            "bias": bias,
            "x": x[0] if self.steps else samples[way.joined],
            "y": y[0] if self.steps else y,
            "rate": float(right.arithmetic.rate / right.one_in("w")),
            "passes": trial.passes,
            "inputs": len(x[0]),
            "margin": right.rule.margin,
        }
        return {name: values[role] for name, role in self.roles.items()}


def weights_in(
    answer: Mapping[str, Any], right: Method, inputs: int, way: Convention
) -> list[Number] | None:
    """Find the weights in what a student's function gave, and return them bias first, or None.

    They are looked for in its result, and then in the arguments and attributes that it may have
    changed.
    """
    kept = {role_of(name): value for name, value in answer["kept"].items()}
    result = answer["result"]
    parts = result if isinstance(result, list) and not _are_numbers(result) else [result]
    for found in (parts, [kept.get("weights"), kept.get("bias")]):
        row: Any = next((part for part in found if _are_numbers(part)), [])
        others = (part if isinstance(part, list) else [part] for part in found if part is not row)
        bias: Any = next((part for part in others if _are_numbers(part) and len(part) == 1), None)
        if len(row) == inputs + 1:
            return [row[-1], *row[:-1]] if way.bias_last else row
        if len(row) == inputs and right.rule.no_bias and (found is parts or not bias):
            return [0, *row]
        if len(row) == inputs and bias:
            return [*bias, *row]
    return None


def _are_numbers(value: object) -> bool:
    """Return whether a value is a list of finite numbers."""
    return isinstance(value, Sequence) and all(
        isinstance(part, int | float) and abs(part) < math.inf for part in value
    )
