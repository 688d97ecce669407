"""The Mark I's response units, which spend clocks only on the association units that are on.

            ┌────────┐ rows that are on ┌─────────┐ accesses ┌──────────┐    ┌─────────┐
answers ───▶│ picker ├─────────────────▶│ control ├─────────▶│ pipeline ├───▶│ tallies ├─▶ result
            └────────┘                  └────▲────┘          └──────────┘    └────┬────┘
                                             └─────────────── judge ◀─────────────┘

A unit that is off adds nothing to a score, and no correction changes its weights. The plain form
of the same machine is `responses.py` around a core for each class.
"""

from __future__ import annotations

from myhdl import always_comb

from perceptron_model.design import Design

from ...ports import ResultPort, SamplePort, WeightPort
from ...wires import Block, Wire, bit, copy, join, like, module, named, signed
from .control import Turn, sparse_control
from .lazy_sums import lazy_sums
from .picker import Rows, row_picker
from .pipeline import Access, Stages, block_rams, shared_ram, sparse_pipeline
from .scores import class_judge, class_tally


@module
def sparse_layer(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    result: ResultPort,
    weight: WeightPort,
    design: Design,
) -> Block:
    """Every class's weights, of which only those of the association units that are on are touched.

    It sums the scores as the units arrive, judges one class at a time, and corrects a class by
    going through the same units again. Only then is the result offered.

    Ports:
        sample.data: A bit for each association unit of the beat, 1 if it is on.
    Latency: a clock for each unit that is on, the same again for each class that is corrected, and
    two for each class. Reset: one clock, and then one for each weight, which it zeroes.
    """
    count, form = design.responses, design.weight_format
    rows, access, stages, turn = Rows(design), Access(design), Stages(design), Turn(design)
    admits, learn, mistake, word2 = bit(), bit(), bit(), signed(form.bits)
    words, scores = [like(word2) for _ in range(count)], [like(turn.score) for _ in range(count)]
    corrected, overflow = (tuple(bit() for _ in range(count)) for _ in range(2))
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

    tallies = []
    for k in range(count):
        own = fetched[k], words[k], scores[k], corrected[k], overflow[k]
        tallies.append(named(f"class{k}", class_tally(clk, stages, turn, *own, k, design)))
    if count > 1:
        outputs = [select, named("scores", join(tuple(scores), result.score))]
        outputs += [named("corrected", join(corrected, result.corrected))]
        outputs += [named("overflow", join(overflow, result.overflow))]
    else:
        outputs = [copy(words[0], word2), copy(scores[0], turn.score)]
        outputs += [copy(scores[0], result.score), copy(corrected[0], result.corrected)]
        outputs += [copy(overflow[0], result.overflow)]
    if design.average:
        writing = bit()
        sums = lazy_sums(clk, reset, access, stages, learn, result, weight, writing, design)
        answers = [named("sums", sums)]
    else:
        writing = stages.writing
        answers = [copy(stages.read3, weight.done), copy(stages.weight3, weight.value)]
    ports = result, weight
    control = sparse_control(
        clk, reset, *ports, rows, admits, stages.scoring, writing, mistake, turn, access, design
    )
    return (
        named("picker", row_picker(clk, reset, sample, admits, rows, design)),
        named("control", control),
        named(
            "pipeline", sparse_pipeline(clk, reset, access, word2, turn.positive, stages, design)
        ),
        named("weights", memory),
        *tallies,
        named("judge", class_judge(clk, sample, turn, learn, mistake, result.prediction, design)),
        *outputs,
        *answers,
    )
