"""The options that functions and commands share, each declared once with its type and its help.

Each becomes both a Python keyword, such as `max_passes`, and a flag, such as `--max-passes`. They
are declared in groups, where None always means "not given". The value then comes from the example
or saved model in use, or else from the default.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import (
    Annotated,
    Any,
    Literal,
    Protocol,
    TypedDict,
    Unpack,
    get_args,
    get_origin,
    get_type_hints,
)

from perceptron_hdl.protocol import BAUD
from perceptron_model.design import PARALLEL_UP_TO, Core, Design, Memory
from perceptron_model.files import PathLike
from perceptron_model.fixed import Overflow, Rounding
from perceptron_model.formats import Format
from perceptron_model.layout import Method
from perceptron_model.mark1 import wiring
from perceptron_model.mark1.plugboard import Plugboard
from perceptron_model.rule import Rule, Tie
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job, Keep
from perceptron_model.training.run import Run
from perceptron_model.training.saved_model import SavedModel
from perceptron_model.training.schedule import Order, Schedule
from perceptron_sim.engines import ENGINES, SIMULATORS


class InMemory(Protocol):
    """A NumPy array, a DataFrame or a Series."""

    def __array__(self) -> Any: ...


Data = PathLike | Samples | InMemory | Sequence[Sequence[float]]
"""A file ("-" is standard input), a built-in example's name, or a table with a row a sample."""
Labels = PathLike | InMemory | Sequence[str | float]
"""A label for each sample, or the file that holds them."""
ModelLike = SavedModel | Run | PathLike
"""A model, the run that made one, or the file that holds one."""
Listed = str | int | Sequence[str | int]
"""Names, numbers from 1 or ranges such as 2-5: in a list, or in one text with commas."""

RATE = 1
BUCKETS = 1024


@dataclass(frozen=True)
class Option:
    """The help for an option, which is attached to the option's type with `Annotated`.

    `value` is the placeholder that the help shows, such as FILE, and `default` is the default that
    it shows. A flag that `repeats` may be given several times. `choices` limits the flag's values
    where the type is a plain `str`.
    """

    help: str
    value: str | None = None
    default: object = None
    repeats: bool = False
    choices: Sequence[str] = ()

    @property
    def is_list(self) -> bool:
        """Whether the value is a list with commas, to which a repeated flag adds."""
        return self.value in ("ROW,...", "COL,...", "VALUE,...")


# fmt: off
class FileOptions(TypedDict, total=False):
    """Options for reading a data file, such as its separator, header row and text encoding."""

    missing: Annotated[Literal["error", "drop", "keep"] | None, Option(
        "A row with a missing cell; keep makes it a one-hot value.", default="error")]
    header: Annotated[bool | None, Option("Whether the first row names the columns.")]
    skip_rows: Annotated[Listed | None, Option("Rows to leave out, such as 1-3,7.", "ROW,...")]
    separator: Annotated[str | None, Option("One character, or tab or space.", "CHAR")]
    decimal: Annotated[Literal["point", "comma"] | None, Option("The decimal mark.")]
    encoding: Annotated[str | None, Option("If not UTF-8, UTF-16 or Windows-1252.", "NAME")]
    sheet: Annotated[str | int | None, Option("A workbook's sheet.", "NAME", "the first")]


class LabelOptions(TypedDict, total=False):
    """Options that say where the labels are."""

    label: Annotated[Listed | None, Option(
        "The label column: a name, or a number from 1. Or one for each class, such as 3-5.",
        "COL", "last")]
    labels: Annotated[Labels | None, Option(
        "A label for each row, in place of that column.", "FILE")]


class ColumnOptions(TypedDict, total=False):
    """Options that say which columns are the inputs, and which labels are the classes."""

    drop: Annotated[Listed | None, Option("Columns to leave out, such as id,3-5.", "COL,...")]
    one_hot: Annotated[Listed | None, Option("Columns that give an input per value.", "COL,...")]
    words: Annotated[Listed | None, Option("Columns of prose, whose words are hashed.", "COL,...")]
    buckets: Annotated[int | None, Option("The inputs of a column of prose.", default=BUCKETS)]
    positive: Annotated[str | float | None, Option(
        "The positive class; alone, against the rest.", "VALUE")]
    negative: Annotated[str | float | None, Option("The negative class.", "VALUE")]
    classes: Annotated[str | Sequence[str | float] | None, Option(
        "Every class, in order.", "VALUE,...")]


class TableOptions(TypedDict, total=False):
    """Options that need all rows of the data at once: how to scale it, and what to test on."""

    scale: Annotated[Method | None, Option(
        "Scale each input by the training data. binary does it inside the circuit.")]
    test: Annotated[Data | tuple[Data, Labels] | None, Option(
        "Samples on which to report accuracy.", "FILE")]
    holdout: Annotated[float | None, Option("Test on this share, such as 0.2.", "SHARE")]


class ModelOptions(TypedDict, total=False):
    """The option to start from a saved model."""

    model: Annotated[ModelLike | None, Option(
        "Start from a saved model: its weights, design and columns.", "FILE")]


class RuleOptions(TypedDict, total=False):
    """Options that say when and how the weights are corrected, and where they start."""

    rate: Annotated[float | None, Option("The learning rate.", default=RATE)]
    tie: Annotated[Tie | None, Option("What a score of exactly 0 counts as.", default=Rule.tie)]
    margin: Annotated[float | Literal["auto"] | None, Option(
        "Also correct samples that are right by only this much or less; auto validates.",
        "NUMBER|auto", Rule.margin)]
    no_bias: Annotated[bool | None, Option("Keep the line through the origin.")]
    init: Annotated[str | Sequence[Any] | None, Option(
        "The start weights, bias first.", "zeros|random|W0,W1,...", "zeros")]
    seed: Annotated[int | None, Option("Fixes every random choice.", default=Schedule.seed)]


class PassOptions(TypedDict, total=False):
    """Options for the passes over the samples."""

    order: Annotated[Order | None, Option(
        "The order of the samples in a pass.", default=Schedule.order)]
    max_passes: Annotated[int | None, Option(
        "Stop after this many passes.", default=Schedule.max_passes)]
    keep: Annotated[Keep | None, Option("Which weights are the answer.", default=Job.keep)]


class CircuitOptions(TypedDict, total=False):
    """Options that shape the circuit, such as its number formats, rounding and architecture."""

    input_format: Annotated[str | Format | None, Option(
        "m integer bits with the sign, n fraction bits. Or bipolar: +1 or -1, on one wire.",
        "Qm.n", "to fit the data")]
    weight_format: Annotated[str | Format | None, Option(
        "The same for the weights.", "Qm.n", "to fit the run")]
    reading_format: Annotated[str | Format | None, Option(
        "The same for the readings that binary scaling starts from.", "Qm.n", "to fit the data")]
    rounding: Annotated[Rounding | None, Option(
        "How a step reaches the weight grid.", default=Design.rounding)]
    overflow: Annotated[Overflow | None, Option(
        "What becomes of a weight out of range.", default=Design.overflow)]
    core: Annotated[Core | None, Option(
        "How the circuit is built.",
        default=f"parallel up to {PARALLEL_UP_TO} inputs, then folded")]
    lanes: Annotated[int | None, Option("The folded core's multipliers.", default=Design.lanes)]


class AssociationOptions(TypedDict, total=False):
    """Options for the speed and memory of the Mark I's circuit, with its fixed first layer."""

    taps: Annotated[int | None, Option(
        "The association units' connections followed per clock.", default="those of 4 units")]
    memory: Annotated[Memory | None, Option(
        "The RAM for the weights of association units.", default=Design.memory)]


class RetinaOptions(TypedDict, total=False):
    """Options for the Mark I's fixed first layer, whose units each see a few of a picture's pixels.

    Giving `units`, `patterns` or `plugboard` adds that layer.
    """

    units: Annotated[int | None, Option("Put this many association units ahead of the weights.")]
    patterns: Annotated[int | None, Option(
        "Or repeat this many units at every place on the retina.")]
    retina: Annotated[str | None, Option("Its photocells.", "HxW", "20x20 for pictures")]
    patch: Annotated[int | None, Option(
        "The width that a unit sees; 0 is all.", default=wiring.PATCH)]
    connections: Annotated[int | None, Option(
        "The cells wired to a unit.",
        default=f"{wiring.CONNECTIONS}, or {wiring.SHARED_CONNECTIONS} in a pattern")]
    threshold: Annotated[int | None, Option(
        "What turns a unit on.", default="2 of 8, or 3 in a pattern")]
    plugboard: Annotated[Plugboard | PathLike | None, Option(
        "Take the wiring from a file.", "FILE")]


# Keywords that several functions have, beside the groups above.
Engine = Annotated[str, Option(
    "What computes. auto is always a circuit, and fixed is the bit-exact model.", choices=ENGINES)]
Simulator = Annotated[str, Option(
    "What stands for the hardware. auto is always a circuit.",
    choices=("auto", "fixed", *SIMULATORS))]
Port = Annotated[str | None, Option("The board's serial port.")]
Baud = Annotated[int | None, Option("The rate of the board's serial link.", default=BAUD)]
Inputs = Annotated[int | None, Option("The number of inputs, in place of DATA.")]
Radix = Annotated[int | None, Option("The base of raw words.", "2|10|16", "as shown")]
Folder = Annotated[PathLike, Option("The folder to write.", "DIR")]
Force = Annotated[bool, Option("Also replace files in the folder that you made or changed.")]
# fmt: on


class PredictOptions(LabelOptions, FileOptions, total=False):
    """The options of `predict` that say how to read the file of rows to classify."""


class DataOptions(PredictOptions, ColumnOptions, total=False):
    """The options for reading labelled samples."""


class Settings(RuleOptions, PassOptions, CircuitOptions, AssociationOptions, total=False):
    """The options for training and for the circuit, without those for reading the data."""


class StreamOptions(DataOptions, ModelOptions, Settings, total=False):
    """The options for reading rows as they arrive, and for learning from them."""


class Options(DataOptions, TableOptions, ModelOptions, Settings, RetinaOptions, total=False):
    """All the options of a training run, from reading its data to shaping its circuit."""


@cache
def declared(owner: Any) -> dict[str, tuple[Any, Option]]:
    """Return each option's type and help, by name. `owner` is a function or a group of options."""
    found = {}
    for name, hint in get_type_hints(owner, include_extras=True).items():
        if get_origin(hint) is Annotated:
            found[name] = get_args(hint)
        elif get_origin(hint) is Unpack:
            found |= declared(get_args(hint)[0])
    return found


def given(options: Mapping[str, Any], group: type = Options) -> Any:
    """Pick the options of one group that are not None."""
    names = declared(group)
    return {name: value for name, value in options.items() if name in names and value is not None}


def input_files(data: object, options: Mapping[str, Any]) -> list[PathLike]:
    """List the files that DATA and the options name, which no output may replace."""
    if isinstance(data, Job):
        data = data.samples.source
    named = [data, *map(options.get, ("labels", "test", "model", "plugboard"))]
    return [file for file in named if isinstance(file, str | os.PathLike)]


def without(options: Mapping[str, Any], group: type) -> Any:
    """Pick the options that are not in this group."""
    return {name: value for name, value in options.items() if name not in declared(group)}
