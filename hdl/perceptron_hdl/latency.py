"""Works out how many clocks a circuit takes for a sample, a read or a load, without
simulating it.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

from perceptron_model.design import Design

from .cores import KINDS
from .layers.association import clocks_per_unit
from .layers.averager import snoops
from .layers.preload import ROM_CLOCKS
from .layers.sparse.lazy_sums import SUM_STAGES
from .layers.sparse.pipeline import READ_STAGES, SCORE_STAGES, WRITE_STAGES
from .layers.window import completions


@dataclass(frozen=True)
class Latencies:
    """The most clocks that a circuit takes for each operation, if it is never kept waiting."""

    result: int
    """The clocks from a sample's first beat to its result."""
    sample: int
    """The clocks from a sample's first beat to the first beat of the next sample."""
    read: int
    """The exact clocks from taking a read of a weight to answering it."""
    load: int
    """The clocks from taking the load of one weight to taking the load of the next."""
    reset: int
    """The clocks from the end of a reset until `sample_ready` is high."""
    replay: int = 0
    """The clocks that a correction adds to `result` and `sample` for the samples behind it."""


def latencies(design: Design) -> Latencies:
    """Return a design's latencies: those of its core, plus what each layer adds."""
    if design.is_sparse:
        return _sparse(design)
    kind, unit = KINDS[design.core], design.unit
    sample, reset = kind.clocks_per_sample(unit), kind.reset_clocks(unit)
    result, replay = kind.result_clocks(unit), kind.replay_clocks(unit)
    if design.average:
        reset += _summing(design)
        if not snoops(design):
            sample, replay = result + 2 + _summing(design), 0
    if design.plugboard:
        result += _associating(design)
        sample += _associating(design)
    if design.reset_weights:
        reset = max(reset, ROM_CLOCKS) + _preloading(design)
    return Latencies(result, sample, kind.read_clocks, kind.load_clocks(unit), reset, replay)


def _sparse(design: Design) -> Latencies:
    """Return the worst-case latencies of the sparse layer, which skips features that are 0.

    In the worst case every feature (association unit) is 1, and every class is corrected.
    """
    classes, rows, shared = design.responses, design.features + 1, design.memory == "single-port"
    last_stage = SUM_STAGES if design.average else WRITE_STAGES
    scoring = _picking(design, each=classes if shared else 1) + SCORE_STAGES
    # A class is selected and judged, and its last weight has to reach the RAM.
    correcting = 2 + (2 * rows - 1 if shared else rows) + last_stage
    result = scoring + classes * correcting + 1
    read = SUM_STAGES if design.average else READ_STAGES
    load = SUM_STAGES + 1 if design.average else 1
    reset = classes * rows
    if design.reset_weights:
        reset += load + (classes * rows - 1) * max(load, ROM_CLOCKS)
    return Latencies(result, result + 1, read, load, reset + last_stage + 1)


def _picking(design: Design, each: int) -> int:
    """Count the clocks that the sparse layer takes to fetch all weights for scoring one picture.

    `each` is the clocks that it takes to fetch one feature's weights for all classes.
    """
    group, ends = design.units_at_once, completions(design)
    if ends:
        # A wait for the picker holds up the picture, and with it the later groups.
        first, gaps = ends[0] + 2, [later - end for end, later in pairwise(ends)]
    else:
        turns = clocks_per_unit(design)
        first, gaps = design.inputs + turns + 2, [turns] * (design.features // group - 1)
    return first + sum(max(gap, group * each) for gap in gaps) + (group + 1) * each + 1


def _summing(design: Design) -> int:
    """Count the clocks for which samples wait while each weight is added to its running sum."""
    kind = KINDS[design.core]
    if design.core == "serial":  # its ring turns once, and stops where it began
        return (design.features + 1) * kind.load_clocks(design.unit)
    return design.features + kind.read_clocks + 2


def _associating(design: Design) -> int:
    """Count the clocks that the association layer, which turns pixels into features, adds to a
    sample.

    First all pixels are stored, and then the first feature is computed. The core may also have to
    wait for each later one.
    """
    each = clocks_per_unit(design)
    wait = max(0, each - KINDS[design.core].beat_clocks(design.unit))
    return design.inputs + each + 2 + (design.features - 1) * wait


def _preloading(design: Design) -> int:
    """Count the clocks from the load of the first start weight until a sample can start."""
    kind, count = KINDS[design.core], design.features
    load = kind.load_clocks(design.unit)
    first_to_last, after_last = count * max(load, ROM_CLOCKS), load
    if design.core == "serial":
        # The ring rests at w1. It turns from there to w0, pauses as it passes w1, and turns back.
        word = kind.beat_clocks(design.unit)
        first_to_last += count * word + (1 if count > 1 else 0)
        after_last = 1 + (2 * word if count > 1 else 0)
    return design.responses * (first_to_last + ROM_CLOCKS) - ROM_CLOCKS + after_last
