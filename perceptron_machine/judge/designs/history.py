"""All that a dut was given and showed: to look for a slip in, and to play again."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from perceptron_model.design import Design
from perceptron_model.formats import Array
from perceptron_model.samples import Samples
from perceptron_model.training.models import FixedModel

from ..slips import Finding, Method, SampleSeen, which_slip
from .dut import Dut, ObservedStep, as_seen


@dataclass(frozen=True)
class Load:
    weights: Array


@dataclass(frozen=True)
class Read:
    sums: bool
    seen: list[list[int]] | None = None


@dataclass(frozen=True)
class Feed:
    """`seen` is left out while it is what the model gives, so that a long run takes little room."""

    samples: Samples
    order: Array
    learn: bool
    idle: int = 0
    seen: list[ObservedStep] | None = None


Event = Load | Read | Feed


def weighed(design: Design, samples: Samples, order: Array) -> list[list[int]]:
    """The raw values that the weights meet, for each sample."""
    x = samples.x[order]
    raw = design.plugboard.respond(x) if design.plugboard else design.input_format.quantize(x)
    return list(raw.astype(int).tolist())


def play_again(events: Sequence[Event], dut: Dut) -> None:
    """The last samples go one by one, so that none follows one that raises."""
    for event in events:
        if isinstance(event, Load):
            dut.load(event.weights)
        elif isinstance(event, Read):
            dut.read(sums=event.sums)
        else:
            for order in event.order[:, None] if event is events[-1] else [event.order]:
                dut.present(event.samples, order, learn=event.learn, idle=event.idle)


def find_slip(design: Design, events: Sequence[Event], shows: frozenset[str]) -> Finding:
    """The slips that give all that was seen."""
    starts = [number for number, event in enumerate(events) if isinstance(event, Load)]
    episodes = [events[a:b] for a, b in zip(starts, [*starts[1:], len(events)], strict=True)]
    # Those with a fault go first, which rules out most slips at once.
    episodes.sort(key=lambda episode: not any(getattr(event, "seen", None) for event in episode))
    try:
        seen = [sample for episode in episodes for sample in _observations(design, episode, shows)]
    except _Unexplained:
        return Finding(is_right=False)
    return which_slip(Method.of(design), seen)


class _Unexplained(Exception):
    """The weights changed with no sample, as they do under no slip."""


def _observations(
    design: Design, episode: Sequence[Event], shows: frozenset[str]
) -> Iterator[SampleSeen]:
    """From one load to the next."""
    load, model, last = episode[0], FixedModel(design), None
    assert isinstance(load, Load)
    model.load(load.weights)
    start = model.read().tolist()
    for event in episode[1:]:
        if isinstance(event, Feed):
            before = model.read().tolist()
            answers = model.present(event.samples, event.order, learn=event.learn)
            right = as_seen(answers, design.predictions(answers.scores), before)
            inputs = weighed(design, event.samples, event.order)
            targets = event.samples.targets[event.order].tolist()
            for x, target, seen in zip(inputs, targets, event.seen or right, strict=True):
                if last:
                    yield last
                shown = {field: getattr(seen, field) for field in shows}
                last = SampleSeen(x, target, event.learn, None if last else start, **shown)
        elif isinstance(event, Read) and event.seen and not event.sums:
            known = (last.weights or [None] * len(start)) if last else start
            if any(row not in (None, now) for row, now in zip(known, event.seen, strict=True)):
                raise _Unexplained
            last = last and replace(last, weights=event.seen)
    if last:
        yield last
