"""Converts a saved model to and from the JSON text of its file.

docs/models.md describes the file. Files from every older version must stay readable.
"""

from __future__ import annotations

import hashlib
import inspect
import json
import math
from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction
from typing import Annotated, Any, Literal, TypeVar

import msgspec
import numpy as np
from msgspec import Meta, Struct

from perceptron_model.design import SUM_EXTRA_BITS, Core, Design, Memory
from perceptron_model.errors import InputError
from perceptron_model.fixed import Overflow, Rounding
from perceptron_model.formats import Array, Format, integer_type, number_text
from perceptron_model.layout import Column, Layout, Scaling
from perceptron_model.mark1.plugboard import Plugboard
from perceptron_model.rule import Rule, Tie
from perceptron_model.training.cycles import DIGEST_BYTES
from perceptron_model.training.job import Checkpoint, Keep, Outcome, exact_weights
from perceptron_model.training.saved_model import SavedModel
from perceptron_model.training.schedule import Order

from ...data.cells import key
from ...data.limits import MAX_COLUMNS
from ..planning.growing import input_formats

FORMAT = "perceptron-model"
VERSION = 5
"""The version that is written. Earlier ones lack some fields, which then have their defaults."""
MAX_DIGITS = 1_100
"""Enough digits to write any float, and any fixed-point value, exactly."""

T = TypeVar("T")
Count = Annotated[int, Meta(ge=0)]
Rows = list[Decimal] | None
ALWAYS_CHOSEN = frozenset({"memory"})
"""Settings that count as chosen in every file, so that weights may move to a board's larger RAM."""


class _Part(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """The base of each JSON object in a model file. Reading refuses a field that is unknown."""


class _Design(_Part, omit_defaults=False):
    """The file's `design` section: the learning rule, number formats and kind of circuit."""

    input_format: str
    weight_format: str
    rate: Annotated[float, Meta(gt=0)]
    tie: Tie
    rounding: Rounding
    overflow: Overflow
    core: Core
    lanes: int
    taps: int = 1
    plugboard: Plugboard | None = None
    margin: float = Rule.margin
    no_bias: bool = Rule.no_bias
    memory: Memory = Design.memory
    reading_format: str | None = None


class _Column(_Part):
    """A column of the training table, as the file holds it."""

    name: str
    position: Annotated[int, Meta(ge=1)]
    values: tuple[str, ...] = ()
    buckets: Count = 0


class _Table(_Part):
    """The file's `table` section: the training table's shape and its label column."""

    width: Annotated[int, Meta(le=MAX_COLUMNS)]
    header: bool
    label: _Column
    other_labels: Literal["error", "rest", "skip"]


class _Checkpoint(_Part):
    """The file's `resume` section: what is needed to continue training where it stopped."""

    data: str
    outcome: Outcome
    passes: Annotated[int, Meta(ge=1)]
    corrections: Count
    overflows: Count
    start: Rows = None
    last: Rows = None
    sums: Rows = None
    pass_starts: bytes = b""


class _Training(_Part):
    """The file's `training` section: how the weights were learned."""

    engine: Annotated[str, Meta(pattern=r"\A[a-z]{1,20}\Z")]
    order: Order
    seed: Count
    chosen: list[str]
    keep: Keep = "last"


class _File(_Part):
    """The top-level JSON object of a model file: the weights, the labels and all other sections."""

    format: str
    version: int
    weights: list[Any]
    labels: tuple[str, ...]
    columns: list[_Column]
    scaling: Scaling | None
    design: _Design
    table: _Table
    training: _Training
    resume: _Checkpoint | None
    checksum: str = ""


def _copied(kind: Callable[..., T], source: object, **others: Any) -> T:
    """Build an object of class `kind`, copying each field from `source`'s attribute of that name.

    `others` adds or overrides fields. The file's sections and the program's classes use the same
    field names, so this serves for both saving and loading.
    """
    names = inspect.signature(kind).parameters.keys() - others.keys()
    shared = {name: getattr(source, name) for name in names if hasattr(source, name)}
    return kind(**shared, **others)


def encode(model: SavedModel) -> bytes:
    """Write a model as JSON, with a line for each key and a checksum at the end."""
    design, layout, form = model.design, model.layout, model.weight_format
    rows = [_decimals(row, form) for row in model.raw_weights]
    formats = input_formats(design) | {"weight_format": design.weight_format}
    texts = {name: str(value) for name, value in formats.items()}
    content = _File(
        format=FORMAT,
        version=VERSION,
        weights=rows[0] if design.responses == 1 else rows,
        labels=model.classes,
        columns=[_Column(**vars(column)) for column in layout.columns],
        scaling=model.scaling,
        design=_copied(_Design, design, **texts, rate=model.rate),
        table=_Table(layout.width, layout.header, _Column(**vars(layout.label)), layout.others),
        training=_copied(_Training, model, chosen=sorted(model.chosen - ALWAYS_CHOSEN)),
        resume=_encode_checkpoint(model, model.past) if model.past else None,
    )
    dump = msgspec.json.Encoder(decimal_format="number").encode
    content.checksum = _checksum(dump(content))
    lines = (dump(name) + b": " + dump(getattr(content, name)) for name in _File.__struct_fields__)
    return b"{\n  " + b",\n  ".join(lines) + b"\n}\n"


def _decimals(raw: Array, form: Format | None) -> list[Decimal]:
    """Convert weights to a flat list of exact decimals."""
    return [Decimal(number_text(value, form)) for value in raw.ravel().tolist()]


def _encode_checkpoint(model: SavedModel, past: Checkpoint) -> _Checkpoint:
    """Make the file's `resume` section from `past`, the state in which training stopped.

    It leaves out start weights that are all zero, and last weights that are the model's own.
    """
    start = np.array(past.start, dtype=np.float64)
    return _copied(
        _Checkpoint,
        past,
        data=model.data,
        start=_decimals(start, None) if start.any() else None,
        last=None if model.keep == "last" else _decimals(past.last, past.form),
        sums=None if past.sums is None else _decimals(past.sums, past.form),
        pass_starts=past.starts,
    )


def _checksum(text: bytes) -> str:
    """Hash a model file's JSON, ignoring spacing, key order and spellings such as 1.0 for 1."""
    exact = Context(prec=MAX_DIGITS, traps=[])

    def number(digits: str) -> list[str]:
        return [str(exact.plus(exact.create_decimal(digits)).normalize(exact))]

    content = json.loads(text, parse_float=number, parse_int=number)
    content.pop("checksum", None)
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]


def decode(text: bytes, source: str) -> SavedModel:
    """Read and check a model file. `source` names it in messages."""
    try:
        text = text.decode(json.detect_encoding(text)).encode()
        loose = msgspec.json.decode(text, type=dict[str, msgspec.Raw])
        name, version = (msgspec.json.decode(loose.get(k, b"0")) for k in ("format", "version"))
    except (ValueError, RecursionError, msgspec.MsgspecError) as error:
        if FORMAT.encode() in text[:200] or text.lstrip()[:1] in (b"", b"{"):
            raise InputError(
                f"{source} is cut short or damaged ({error}). Copy it again, or save it anew."
            ) from None
        name = version = None
    if name != FORMAT:
        raise InputError(f"{source} is not a saved model. Write one with `run DATA --save FILE`.")
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            f"{source} is a model of version {version}, and this release reads up to {VERSION}. "
            "Upgrade perceptron-machine."
        )
    try:
        content = msgspec.json.Decoder(_File, float_hook=Decimal).decode(text)
        if not content.checksum or content.checksum == _checksum(text):
            return _model(content)
    except (ValueError, ArithmeticError, RecursionError, msgspec.MsgspecError) as error:
        raise InputError(
            f"{source} is not a valid model: {str(error)[:300].rstrip('.')}. If it was edited, "
            "undo that; else save it anew."
        ) from None
    raise InputError(
        f"{source} was edited after it was saved: its checksum differs. Restore it or, if the "
        'change is meant, set "checksum" to "".'
    )


def _require(holds: object, what: str) -> None:
    """Raise `ValueError` with the text `what`, unless the condition holds."""
    if not holds:
        raise ValueError(what)


def _model(content: _File) -> SavedModel:
    """Make a model from a file's content, and check that its parts agree."""
    saved, training, scaling = content.design, content.training, content.scaling
    _require(content.version >= 1, "'version' counts from 1")
    keys = set(map(key, content.labels)) - {None}
    _require(len(keys) == len(content.labels) >= 2, "'labels' must be two or more different ones")
    layout = _layout(content)
    design = _copied(
        Design,
        saved,
        inputs=sum(column.inputs for column in layout.columns),
        rate=Format.parse(saved.weight_format).nearest(saved.rate),
        responses=1 if len(content.labels) == 2 else len(content.labels),
        average=training.keep == "average",
        scaling=scaling if scaling and scaling.method == "binary" else None,
    )
    if scaling:
        sizes = {len(scaling.offsets), len(scaling.divisors)}
        _require(sizes == {design.inputs}, f"'scaling' must cover the {design.inputs} inputs")
        _require(all(d > 0 for d in scaling.divisors), "'scaling' needs divisors above 0")
    form = None if training.engine == "float" else design.weight_format
    nested = [content.weights] if design.responses == 1 else content.weights
    rows = msgspec.convert(nested, list[list[Decimal]])
    _require(len(set(map(len, rows))) == 1, "'weights' must have rows of one length")
    weights = _raw([value for row in rows for value in row], "weights", design, form)
    _require(not (design.no_bias and weights[:, 0].any()), "without a bias, w0 must be 0")
    # The state for resuming belongs to the weights as they were saved.
    resume = content.resume if content.checksum else None
    return _copied(
        SavedModel,
        training,
        design=design,
        classes=content.labels,
        raw_weights=weights,
        layout=layout,
        scaling=scaling,
        rate=saved.rate,
        chosen=frozenset(training.chosen) | ALWAYS_CHOSEN,
        past=_checkpoint(resume, weights, design, form, training.keep) if resume else None,
        data=resume.data if resume else "",
    )


def _layout(content: _File) -> Layout:
    """Rebuild from a model file the `Layout`, which says how a table's columns become inputs."""
    table = content.table
    label, *columns = (
        Column(**msgspec.structs.asdict(column)) for column in (table.label, *content.columns)
    )
    positions = {column.position for column in (label, *columns)}
    _require(
        len(positions) == len(columns) + 1 and max(positions) <= table.width,
        "each of 'columns' needs a position of its own, within the table's width",
    )
    return Layout(tuple(columns), label, table.width, table.header, table.other_labels)


def _checkpoint(
    saved: _Checkpoint, weights: Array, design: Design, form: Format | None, keep: Keep
) -> Checkpoint:
    """Rebuild the state in which training stopped from `saved`, the file's `resume` section."""
    _require(len(saved.pass_starts) % DIGEST_BYTES == 0, "'pass_starts' is cut short")
    _require((saved.sums is not None) == design.average, "'sums' go with keep average")
    wide = form and Format(form.integer_bits + SUM_EXTRA_BITS, form.fraction_bits)
    start = _raw(saved.start, "start", design, None) if saved.start else np.zeros(design.shape)
    return _copied(
        Checkpoint,
        saved,
        start=exact_weights(start, None),
        form=form,
        last=_raw(saved.last, "last", design, form) if saved.last else weights,
        best=weights if keep == "best" else None,
        sums=_raw(saved.sums, "sums", design, wide) if saved.sums is not None else None,
        starts=saved.pass_starts,
    )


def _raw(values: list[Decimal], name: str, design: Design, form: Format | None) -> Array:
    """Check a list of decimals from the file, and convert it to an array of weights.

    They become fixed-point integers in `form`, or floats if that is None. `name` is the list's name
    in the file, for error messages.
    """
    count = math.prod(design.shape)
    _require(len(values) == count, f"'{name}' has {len(values)} numbers, but needs {count}")
    for value in values:
        short = value.is_finite() and len(value.as_tuple().digits) <= MAX_DIGITS
        _require(short and -400 < value.adjusted() < 309, f"'{name}' has a number out of range")
    if form is None:
        floats = np.array(list(map(float, values)))
        _require(np.isfinite(floats).all(), f"'{name}' has a number out of range")
        return floats.reshape(design.shape)
    raw = [Fraction(value) * form.one for value in values]
    for value, word in zip(values, raw, strict=True):
        fits = word.denominator == 1 and form.low <= word <= form.high
        _require(fits, f"'{name}' has {value}, which is not a value of {form}")
    return np.array(list(map(int, raw)), integer_type(form.bits)).reshape(design.shape)
