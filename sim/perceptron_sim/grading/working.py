"""Working out the right value as a person would, to stand beside a wrong one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from perceptron_model.design import Design
from perceptron_model.fixed import dot
from perceptron_model.formats import Format, signed_bits

from ..cosim.checked import Mismatch
from .verdict import Fault, Working

MOST_VALUES = 8
FLAG = Format(1, 0, signed=False)

Line = tuple[str, str]


class Wrong(NamedTuple):
    """A field, and its two raw values in a format."""

    field: str
    circuit: int
    model: int
    form: Format


def wrong_value(check: str, place: str, wrong: Wrong, working: Working | None = None) -> Fault:
    form, values = wrong.form, (wrong.circuit, wrong.model)
    circuit, model = map(form.text, values)
    bits = max(form.bits, signed_bits(*values) - (not form.signed and min(values) >= 0))
    message = str(Mismatch(place, wrong.field, circuit, model))
    circuit_bits, model_bits = (_binary(raw, bits, form.fraction_bits) for raw in values)
    return Fault(
        "value",
        message,
        check,
        place,
        wrong.field,
        circuit,
        model,
        circuit_bits,
        model_bits,
        working,
    )


def _binary(raw: int, bits: int, fraction_bits: int) -> str:
    digits = f"{raw % 2**bits:0{bits}b}"
    return f"{digits[:-fraction_bits]}.{digits[-fraction_bits:]}" if fraction_bits else digits


def listed(words: Sequence[int], form: Format) -> str:
    texts = [form.text(word) for word in words[:MOST_VALUES]]
    return f"({', '.join(texts + ['...'] * (len(words) > MOST_VALUES))})"


def _term(raw: int, form: Format) -> str:
    return f"({form.text(raw)})" if raw < 0 else form.text(raw)


def score_line(design: Design, weights: Sequence[int], x: Sequence[int]) -> Line:
    w, inputs, scores = design.weight_format, design.input_format, design.score_format
    pairs = list(zip(weights[1:], x, strict=True))
    shown, rest = pairs[:MOST_VALUES], pairs[MOST_VALUES:]
    terms = [w.text(weights[0])] * (not design.no_bias)
    terms += [f"{_term(wj, w)} * {_term(xj, inputs)}" for wj, xj in shown]
    if rest:
        others = _term(sum(wj * xj for wj, xj in rest), scores)
        terms.append(f"{others} from the other {len(rest)}")
    score = dot(list(weights), [design.bias_input, *x])
    return "score", f"{' + '.join(terms)} = {scores.text(score)}"


def update_lines(design: Design, name: str, weight: int, x: int, y: int) -> list[Line]:
    """One weight's correction: the step, the sum and the limit."""
    w, inputs, step = design.weight_format, design.input_format, design.step(x)
    text = (
        f"{w.text(design.rate)} * {_term(x, inputs)} = {design.score_format.text(design.rate * x)}"
    )
    if step * inputs.one != design.rate * x:
        way = "to the nearest" if design.rounding == "nearest" else "down"
        text += f", which rounds {way} to {w.text(step)}"
    total = weight + y * step
    added = f"{w.text(weight)} {'+' if y > 0 else '-'} {_term(step, w)} = {w.text(total)}"
    if (held := design.arithmetic.limit(total)) != total:
        added += f", which overflows {w} and {design.overflow}s to {w.text(held)}"
    return [(f"step of {name}", text), (name, added)]


def work_sample(
    design: Design, weights: Sequence[int], x: Sequence[int], y: int, learn: bool, field: str
) -> Working:
    """One response unit's work on a sample, as far as `field`."""
    given = (
        ("inputs", listed(x, design.input_format)),
        ("label", f"{y:+d}" + ", only to be predicted" * (not learn)),
        ("weights before", listed(weights, design.weight_format)),
    )
    whole = [design.bias_input, *x]
    score, steps = dot(list(weights), whole), [score_line(design, weights, x)]
    corrects = learn and design.rule.corrects(y, design.arithmetic.real_score(score))
    if field == "prediction" and design.responses == 1:
        positive = "of 0 or more" if design.tie == "positive" else "above 0"
        steps.append(("rule", f"only a score {positive} predicts the positive class, which is 1"))
    elif field == "prediction":
        steps.append(("rule", "the first class with the highest score answers"))
    elif field != "score":
        steps.append(("rule", _decision(design, y, learn, corrects)))
    if corrects and field == "overflow":
        sums = [wj + y * design.step(xj) for wj, xj in zip(weights, whole, strict=True)]
        beyond = [j for j, total in enumerate(sums) if design.arithmetic.limit(total) != total]
        for j in beyond[:1] or range(min(len(sums), MOST_VALUES // 2)):
            steps += update_lines(design, f"w{j}", weights[j], whole[j], y)
    elif corrects and field.startswith("w"):
        j = int(field[1:])
        steps += update_lines(design, field, weights[j], whole[j], y)
    return Working(given, tuple(steps))


def _decision(design: Design, y: int, learn: bool, corrects: bool) -> str:
    outcome = "so this one is corrected" if corrects else "so the weights stay as they are"
    if not learn:
        return f"a prediction learns nothing, {outcome}"
    kind, edge = "positive" if y > 0 else "negative", f"{y * design.margin or 0:.15g}"
    if design.tie == kind:
        when = f"{'below' if y > 0 else 'above'} {edge}"
    else:
        when = f"of {edge} or {'less' if y > 0 else 'more'}"
    return f"a {kind} sample is corrected at a score {when}, {outcome}"
