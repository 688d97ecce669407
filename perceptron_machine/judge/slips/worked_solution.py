"""Worked solutions, which show beside a wrong value how the right one comes about.

They are written in ordinary decimals, as a person would work the step.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from perceptron_model.formats import Format

from .method import Method, Number, Row

MOST_VALUES = 8

Line = tuple[str, str]
"""A line of a worked solution holds a name, such as "score", and its text."""


@dataclass(frozen=True)
class WorkedSolution:
    """The lines that show how a right value comes about: what was `given`, and the `steps`."""

    given: tuple[Line, ...]
    steps: tuple[Line, ...]


def decimal(value: Number, one: int) -> str:
    """Write a number as an ordinary decimal. `one` stands for 1.0 in it, and is a power of two."""
    if value == int(value):
        return Format(1, one.bit_length() - 1).text(value)
    real = Fraction(value) / one
    return str(real) if abs(real) > 1e300 else repr(float(real))


def text(method: Method, field: str, value: Number) -> str:
    """Write a value of this `field` in decimal, undoing any fixed-point scaling of `method`."""
    return decimal(value, method.one_in(field))


def listed(method: Method, field: str, values: Row) -> str:
    """Write inputs or weights as ordinary decimals, as in (1, 2, 3). A long list is cut short."""
    texts = [text(method, field, value) for value in values[:MOST_VALUES]]
    if len(values) > MOST_VALUES:
        texts.append("...")
    return f"({', '.join(texts)})"


def aligned(lines: Sequence[Line]) -> list[str]:
    """Lay out the lines of a worked solution in two columns, the names and their texts."""
    width = max(len(name) for name, _ in lines)
    return [f"  {name:<{width}}  {said}" for name, said in lines]


def score_line(method: Method, weights: Row, x: Row) -> Line:
    """Write out the sum that gives a score, as in 1 + 1 * 2 + 3 * 1 = 6."""
    pairs = list(zip(weights[1:], x, strict=True))
    shown, rest = pairs[:MOST_VALUES], pairs[MOST_VALUES:]
    terms = [] if method.rule.no_bias else [text(method, "w", weights[0])]
    terms += [f"{_term(method, 'w', wj)} * {_term(method, 'x', xj)}" for wj, xj in shown]
    if rest:
        others = _term(method, "score", sum(wj * xj for wj, xj in rest))
        terms.append(f"{others} from the other {len(rest)}")
    return "score", f"{' + '.join(terms)} = {text(method, 'score', method.score(weights, x))}"


def update_lines(method: Method, name: str, weight: int, x: int, y: int) -> list[Line]:
    """Write out one weight's correction in fixed point: the step, the sum and any overflow."""
    arithmetic = method.arithmetic
    w, rate, step = arithmetic.weight_format, arithmetic.rate, arithmetic.step(x)
    product = f"{w.text(rate)} * {_term(method, 'x', x)} = {text(method, 'score', rate * x)}"
    if step * method.one != rate * x:
        way = "to the nearest" if arithmetic.rounding == "nearest" else "down"
        product += f", which rounds {way} to {w.text(step)}"
    total = weight + y * step
    added = f"{w.text(weight)} {'+' if y > 0 else '-'} {_term(method, 'w', step)} = {w.text(total)}"
    if (held := arithmetic.limit(total)) != total:
        added += f", which overflows {w} and {arithmetic.overflow}s to {w.text(held)}"
    return [(f"step of {name}", product), (name, added)]


def work_sample(
    method: Method,
    weights: Row,
    x: Row,
    y: int | None,
    field: str = "weights",
    *,
    learn: bool = True,
) -> WorkedSolution:
    """Write a worked solution for one sample: its score, the decision, and any correction.

    It stops at the value that the student got wrong, which `field` names: "score", "prediction",
    "class" (of several), "corrected", "overflow", one fixed-point weight such as "w1", or all of
    the "weights". The label y is None where there is none.
    """
    label = [("label", f"{y:+d}" if learn else f"{y:+d}, only to be predicted")] if y else []
    before = "weights before", listed(method, "w", weights)
    given, steps = (("inputs", listed(method, "x", x)), *label, before), []
    whole, y = [method.bias_input, *x], y or 0
    corrects = learn and method.corrects(y, method.score(weights, x))
    if field == "prediction":
        positive = "of 0 or more" if method.rule.tie == "positive" else "above 0"
        steps.append(("rule", f"only a score {positive} predicts the positive class, which is 1"))
    elif field == "class":
        steps.append(("rule", "the first class with the highest score answers"))
    elif field != "score":
        steps.append(("rule", _decision(method, y, learn, corrects)))
    if corrects and field == "weights":
        steps.append(_correction(method, weights, x, y))
    elif corrects and field == "overflow":
        beyond = [j for j, xj in enumerate(whole) if method.update(weights[j], xj, y)[1]]
        # Show the first weight that overflows or, if none does, the first few that do not.
        for j in beyond[:1] or range(min(len(whole), MOST_VALUES // 2)):
            steps += update_lines(method, f"w{j}", weights[j], whole[j], y)
    elif corrects and field.startswith("w"):
        j = int(field[1:])
        steps += update_lines(method, field, weights[j], whole[j], y)
    return WorkedSolution(given, (score_line(method, weights, x), *steps))


def _term(method: Method, field: str, value: Number) -> str:
    """Write a value as a term of a sum, in brackets if it is negative."""
    return f"({text(method, field, value)})" if value < 0 else text(method, field, value)


def _correction(method: Method, weights: Row, x: Row, y: int) -> Line:
    """Write out the correction of all the weights at once, as a sum of two vectors."""
    after, overflow = method.correct(weights, x, y)
    steps = [method.change(xj, 1) for xj in [method.bias_input, *x]]
    before, step, result = (listed(method, "w", row) for row in (weights, steps, after))
    line = f"{before} {'+' if y > 0 else '-'} {step} = {result}"
    if overflow:
        line += ", with an overflow"
    return "weights after", line


def _decision(method: Method, y: int, learn: bool, corrects: bool) -> str:
    """Say at which scores a sample with the label y is corrected, and whether this one is."""
    outcome = "so this one is corrected" if corrects else "so the weights stay as they are"
    if not learn:
        return f"a prediction learns nothing, {outcome}"
    kind = "positive" if y > 0 else "negative"
    edge = f"{y * method.rule.margin or 0:.15g}"  # `or 0` keeps a -0 from being printed
    if method.rule.tie == kind:
        when = f"{'below' if y > 0 else 'above'} {edge}"
    else:
        when = f"of {edge} or {'less' if y > 0 else 'more'}"
    return f"a {kind} sample is corrected at a score {when}, {outcome}"
