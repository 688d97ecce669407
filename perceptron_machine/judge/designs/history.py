"""The record of all that a design under test was given and showed.

It serves to find the known mistake that explains a fault, and to replay the fault for a waveform.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from perceptron_model.design import Design
from perceptron_model.formats import Array
from perceptron_model.samples import Samples
from perceptron_model.training.models import FixedModel

from ..slips import Method, SampleObservation, SlipFinding, which_slip
from .dut import Dut, ObservedStep, observed_steps


@dataclass(frozen=True)
class Load:
    """An event in a design's history: it was reset, and given these weights."""

    weights: Array


@dataclass(frozen=True)
class Read:
    """A record that a design's weights were read during a test, or their `sums` for averaging.

    `seen` holds the values read. It is None if the design had made no error so far.
    """

    sums: bool
    seen: list[list[int]] | None = None


@dataclass(frozen=True)
class Feed:
    """A record that a design was given some samples during a test: those that `order` indexes.

    `seen` holds the design's answers. To save memory, it is None if the design had made no error so
    far.
    """

    samples: Samples
    order: Array
    learn: bool
    idle: int = 0
    seen: list[ObservedStep] | None = None


Event = Load | Read | Feed


def raw_inputs(design: Design, samples: Samples, order: Array) -> list[list[int]]:
    """Return the integers that the weights multiply, for each sample that `order` indexes.

    They are the inputs in fixed point or, if the design has a fixed first layer (a plugboard), that
    layer's outputs.
    """
    x = samples.x[order]
    raw = design.plugboard.respond(x) if design.plugboard else design.input_format.quantize(x)
    return list(raw.astype(int).tolist())


def replay(events: Sequence[Event], dut: Dut) -> None:
    """Give a design the events of a history again, so that a waveform can be recorded."""
    for event in events:
        if isinstance(event, Load):
            dut.load(event.weights)
        elif isinstance(event, Read):
            dut.read(sums=event.sums)
        else:
            # The last samples go one at a time, so that the waveform ends at one that hangs.
            batches = event.order[:, None] if event is events[-1] else [event.order]
            for order in batches:
                dut.present(event.samples, order, learn=event.learn, idle=event.idle)


def find_slip(design: Design, events: Sequence[Event], shows: frozenset[str]) -> SlipFinding:
    """Find the known mistakes, such as a reversed sign, that explain all of a design's outputs.

    `events` is the record of its test, and `shows` names the outputs that it has.
    """
    starts = [number for number, event in enumerate(events) if isinstance(event, Load)]
    episodes = [events[a:b] for a, b in zip(starts, [*starts[1:], len(events)], strict=True)]
    # An episode runs from one load to the next. Faulty ones go first, as they rule out most slips.
    episodes.sort(key=lambda episode: not any(getattr(event, "seen", None) for event in episode))
    try:
        seen = [sample for episode in episodes for sample in _observations(design, episode, shows)]
    except _Unexplained:
        return SlipFinding(is_right=False)
    return which_slip(Method.of(design), seen)


class _Unexplained(Exception):
    """An error for weights that changed without a sample, which no known mistake explains."""


def _observations(
    design: Design, episode: Sequence[Event], shows: frozenset[str]
) -> Iterator[SampleObservation]:
    """Yield each sample that a design was given, with its answer, from the events in `episode`.

    An episode runs from one load of the weights to the next. `shows` names the design's outputs.
    """
    # Each observation is held back as `last`, as a later read may still add its weights.
    load, model, last = episode[0], FixedModel(design), None
    assert isinstance(load, Load)
    model.load(load.weights)
    start = model.read().tolist()
    for event in episode[1:]:
        if isinstance(event, Feed):
            before = model.read().tolist()
            answers = model.present(event.samples, event.order, learn=event.learn)
            right = observed_steps(answers, design.predictions(answers.scores), before)
            inputs = raw_inputs(design, event.samples, event.order)
            targets = event.samples.targets[event.order].tolist()
            for x, target, seen in zip(inputs, targets, event.seen or right, strict=True):
                if last:
                    yield last
                shown = {field: getattr(seen, field) for field in shows}
                last = SampleObservation(x, target, event.learn, None if last else start, **shown)
        elif isinstance(event, Read) and event.seen and not event.sums:
            known = (last.weights or [None] * len(start)) if last else start
            if any(row not in (None, now) for row, now in zip(known, event.seen, strict=True)):
                raise _Unexplained
            last = last and replace(last, weights=event.seen)
    if last:
        yield last
