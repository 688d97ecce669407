"""Damaged files give only clean errors, and the size of a read changes nothing."""

import gzip
import json
import warnings
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from perceptron_machine import InputError, load, load_model, plan, predict, stream
from perceptron_machine.data import source, table
from perceptron_machine.data.formats import delimited
from perceptron_machine.data.formats import rows as row_forms

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::perceptron_machine.DataWarning"),
]

MODELS = Path(__file__).parent.parent / "learning" / "models"
TABLES = [
    b'Dots\n\na,b,c\n1,3.5,"p"\n2,3,p\n# more\n2,1,q\n3,yes,q\n',
    b"1,5;3;1\r\n2;3,25;1\r\n2;1;0\r\n",
    b" 1  3  p\n 2 -1  q\n",
    b"@relation d\n@attribute a real\n@attribute c {p,q}\n@data\n1,p\n{0 2,1 q}\n",
    b"+1 1:1 2:3\n-1 1:2 3:1\n",
    "a\tb\n1\té\n2\tb\n".encode("utf-16"),
    gzip.compress(b"1,3,1\n2,1,-1\n", mtime=0),
]
PIECES = [*"\"',;\t |\n\r#%@:{}[]-.e?0179\0\\", "", "nan", "inf", "1e999", "9" * 30, "null", "é"]


@st.composite
def damaged(draw, originals):
    text = draw(st.sampled_from(originals))
    for _ in range(draw(st.integers(1, 4))):
        first = draw(st.integers(0, len(text)))
        end = first + draw(st.sampled_from([0, 0, 1, 1, 2, 5, 12, len(text)]))
        piece = draw(st.sampled_from(PIECES).map(str.encode) | st.binary(max_size=2))
        text = text[:first] + piece + text[end:]
    return text


@settings(max_examples=400)
@given(
    damaged(TABLES),
    st.sampled_from([{}, {"missing": "drop"}, {"one_hot": 1}, {"header": True}, {"label": 1}]),
)
def test_tables(tmp_path, content, options):
    (path := tmp_path / "damaged").write_bytes(content)
    with suppress(InputError):
        assert len(plan(path, **options).samples) >= 2
    with suppress(InputError):
        assert len(predict(MODELS / "version-1.json", path))
    with suppress(InputError), stream(path, positive="p") as rows:
        assert sum(map(len, rows)) == rows.samples


@settings(max_examples=300)
@given(damaged([path.read_bytes() for path in sorted(MODELS.iterdir())]), st.booleans())
def test_models(tmp_path, content, checked):
    if not checked:
        content = content.rpartition(b'"checksum"')[0] + b'"checksum": ""}'
    (path := tmp_path / "damaged").write_bytes(content)
    with suppress(InputError):
        model = load_model(path)
        assert model.raw_weights.shape == model.design.shape
        predict(model, "four-dots")


VALUES = st.sampled_from(
    [None, True, -1, 0, 1, 3, 0.1, 1e308, 10**30, "", "1", "Q1.0", [], [0], {}]
)


@settings(max_examples=300)
@given(st.sampled_from(sorted(MODELS.iterdir())), st.data())
def test_models_with_a_value_changed(tmp_path, original, data):
    content = inner = json.loads(original.read_text()) | {"checksum": ""}
    while True:
        name = data.draw(
            st.sampled_from(list(inner if isinstance(inner, dict) else range(len(inner))))
        )
        if not (
            inner[name] and isinstance(inner[name], dict | list) and data.draw(st.integers(0, 5))
        ):
            break
        inner = inner[name]
    inner[name] = data.draw(VALUES)
    (path := tmp_path / "changed").write_text(json.dumps(content))
    (rows := tmp_path / "rows").write_text("x1,x2,size,coat,x3,x4\n1,0,2,long,1,0\n")
    with suppress(InputError):
        assert len(predict(path, rows)) == 1


USUAL = st.sampled_from(["1", "-2.5", "0.1234567890123456789", "3e-5", "7"])
ODD = st.sampled_from(
    [
        *["", " ", "?", "NA", "nan", "yes", "True", "x", "inf", " 4 ", '"5"', '"a\nb"', '"', "1_0"],
        *[
            "1,5",
            "1;5",
            "# c",
            "\n",
            "\n#c\n",
            "0x1",
            "1e999",
            "9" * 25,
            "+.5",
            "1 2",
            'a"b',
            "1d3",
        ],
    ]
)


def outcome(path, options):
    try:
        with warnings.catch_warnings(action="ignore"):
            samples = load(path, **options)
    except InputError:
        return None
    return samples.x.tolist(), samples.targets.tolist(), samples.classes, samples.lines.tolist()


PLAIN = [("1", "2")] * 12


@settings(max_examples=150)
@example(PLAIN, {(8, 2): None}, ",", {"missing": "drop"})
@example(PLAIN, {(8, 2): None}, " ", {"missing": "drop"})
@example(PLAIN, {(8, 0): "# c"}, ",", {"drop": 1})
@example(PLAIN, {(8, 2): " p", (9, 2): ' "q"'}, ";", {})
@given(
    st.lists(st.tuples(USUAL, USUAL), min_size=12, max_size=12),
    st.dictionaries(st.tuples(st.integers(0, 11), st.integers(0, 2)), ODD | st.none(), max_size=2),
    st.sampled_from(",;\t "),
    st.sampled_from([{}, {"missing": "drop"}, {"one_hot": 2}, {"drop": 1}, {"skip_rows": 20}]),
)
def test_small_reads_give_what_one_large_read_does(tmp_path, rows, odd, separator, options):
    rows = [
        [odd.get((i, j), cell) for j, cell in enumerate([*row, "pq"[i % 2]])]
        for i, row in enumerate(rows)
    ]
    head = [["a", "b", "c"], *[["0.5", "1", "p"]] * 14]
    (path := tmp_path / "t.csv").write_text(
        "".join(separator.join(c for c in r if c is not None) + "\n" for r in head + rows)
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "HEAD_ROWS", delimited.MIN_HEAD_ROWS)
        in_the_head = outcome(path, options)
        patch.setattr(row_forms, "HEAD_ROWS", delimited.MIN_HEAD_ROWS)
        at_once = outcome(path, options)
        assert at_once == in_the_head or "," in "".join(filter(None, odd.values()))
        patch.setattr(table, "BLOCK_CELLS", 1)
        patch.setattr(table, "MIN_BLOCK_ROWS", 2)
        patch.setattr(source, "CHUNK_BYTES", 7)
        assert outcome(path, options) == at_once
