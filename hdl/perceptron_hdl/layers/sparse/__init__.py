"""The sparse layer: a perceptron for each class, which saves time by skipping inputs that are 0.

            ┌────────┐ rows that are on ┌─────────┐ accesses ┌──────────┐    ┌─────────┐
answers ───▶│ picker ├─────────────────▶│ control ├─────────▶│ pipeline ├───▶│ tallies ├─▶ result
            └────────┘                  └────▲────┘          └──────────┘    └────┬────┘
                                             └─────────────── judge ◀─────────────┘

Its inputs are the answers of the association units, which are fixed features of a picture. A unit
that is off adds nothing to a score, and no correction changes its weights. `responses.py` gives
the same results more simply, with a core for each class.
"""

from __future__ import annotations

from myhdl import always_comb

from perceptron_model.design import Design

from ...ports import ResultPort, SamplePort, WeightPort
from ...wires import Block, Wire, copy, join, like, module, named, signed
from .control import ClassTurn, sparse_control
from .lazy_sums import lazy_sums
from .picker import ActiveRows, row_picker
from .pipeline import AccessStages, WeightAccess, block_rams, shared_ram, sparse_pipeline
from .scores import ClassTally, class_judge, class_tally


@module
def sparse_layer(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    result: ResultPort,
    weight: WeightPort,
    design: Design,
) -> Block:
    """The sparse layer is a perceptron for each class, which skips the inputs that are 0.

    Each input comes from an association unit, a fixed feature that is on or off. As the inputs
    arrive, the weights of those that are on are added to the scores. Then each class is checked in
    turn. If it made a mistake, its weights for those same inputs are corrected. Only then is the
    result offered.

    Ports:
        sample.data: A bit for each association unit of the beat, 1 if it is on.
    Latency: a clock for each unit that is on, the same again for each class that is corrected, and
    two for each class. Reset: one clock, and then one for each weight, which it zeroes.
    """
    count, form = design.responses, design.weight_format
    rows, turn = ActiveRows(design), ClassTurn(design)
    access, stages = WeightAccess(design), AccessStages(design)
    tallies, word2 = [ClassTally(design) for _ in range(count)], signed(form.bits)
    words, scores = [tally.word2 for tally in tallies], [tally.score for tally in tallies]
    corrected = tuple(tally.corrected for tally in tallies)
    overflow = tuple(tally.overflow for tally in tallies)
    if design.memory == "block":
        fetched = tuple(like(word2) for _ in range(count))
        memory = block_rams(clk, stages, fetched, design)
    else:  # one word arrives at a time, for whichever class
        fetched = (like(word2),) * count
        memory = shared_ram(clk, stages, fetched[0], design)

    @always_comb
    def select() -> None:
        word2.next = words[stages.unit2]
        turn.score.next = scores[turn.unit]

    control = sparse_control(clk, reset, result, weight, rows, stages, turn, access, design)
    pipeline = sparse_pipeline(clk, reset, access, word2, turn.positive, stages, design)
    blocks = [
        named("picker", row_picker(clk, reset, sample, rows, design)),
        named("control", control),
        named("pipeline", pipeline),
        named("weights", memory),
        named("judge", class_judge(clk, sample, turn, result.prediction, design)),
    ]
    for k in range(count):
        counting = class_tally(clk, stages, turn, fetched[k], tallies[k], k, design)
        blocks.append(named(f"class{k}", counting))
    if count > 1:
        blocks += [select, named("scores", join(tuple(scores), result.score))]
        blocks += [named("corrected", join(corrected, result.corrected))]
        blocks += [named("overflow", join(overflow, result.overflow))]
    else:
        blocks += [copy(words[0], word2), copy(scores[0], turn.score)]
        blocks += [copy(scores[0], result.score), copy(corrected[0], result.corrected)]
        blocks += [copy(overflow[0], result.overflow)]
    if design.average:
        sums = lazy_sums(clk, reset, access, stages, turn.learn, result, weight, design)
        return blocks, named("sums", sums)
    blocks += [copy(stages.read3, weight.done), copy(stages.weight3, weight.value)]
    return blocks, copy(stages.writing, stages.storing)
