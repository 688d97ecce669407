"""A target column for each class, and a last column that is not the label."""

import io
import sys
from itertools import product
from pathlib import Path

import pytest

import perceptron_machine as pm
from perceptron_machine.data import source

BARE = "1,5,1,-1,-1\n2,6,1,-1,-1\n5,1,-1,1,-1\n6,2,-1,1,-1\n6,6,-1,-1,1\n5,7,-1,-1,1\n"
NAMED = "a,b,cat,dog,hen\n" + BARE.replace("-1", "0")
X = [[1, 5], [2, 6], [5, 1], [6, 2], [6, 6], [5, 7]]
TARGETS = [0, 0, 1, 1, 2, 2]


def columns(text, *places):
    rows = (line.split(",") for line in text.splitlines())
    return "".join(",".join(row[j] for j in places) + "\n" for row in rows)


@pytest.mark.parametrize("text", [BARE, NAMED])
@pytest.mark.parametrize("command", ["run --engine=fixed", "stream --positive=1"])
def test_targets_are_asked_about(perceptron, table, text, command):
    printed = perceptron(*command.split(), table(text))
    assert printed.status == 2 and "say --label 3-5" in printed.err
    assert pm.load(table(text), label=5).inputs == 4


def test_two_targets_are_asked_about_if_there_are_rows_enough_to_tell(table):
    pair = "1,5,1,0\n2,6,1,0\n5,1,0,1\n6,2,0,1\n"
    with pytest.raises(pm.InputError, match="columns 3-4"):
        pm.load(table(pair * 5))
    with pytest.warns(pm.DataWarning, match="columns 3-4"):
        pm.load(table(pair))


@pytest.mark.filterwarnings("ignore")
def test_no_truth_table_is_refused(table):
    tables = [(2, outputs) for outputs in product((0, 1), repeat=4) if len(set(outputs)) == 2]
    for inputs, outputs in [*tables, (5, (1, 0) * 16)]:
        rows = zip(product((0, 1), repeat=inputs), outputs, strict=True)
        text = "".join(",".join(map(str, [*x, y])) + "\n" for x, y in rows)
        assert pm.load(table(text), header=False).inputs == inputs


@pytest.mark.filterwarnings("error")
def test_one_hot_inputs_are_not_targets(table):
    rows = zip(BARE.splitlines(), "100110", strict=True)
    assert pm.load(table("".join(f"{row},{label}\n" for row, label in rows))).inputs == 5


@pytest.mark.parametrize(
    ("text", "label", "classes"),
    [
        (BARE, "3-5", ("x3", "x4", "x5")),
        (NAMED, "cat,dog,hen", ("cat", "dog", "hen")),
        (NAMED, ["Hen", "cat", 4], ("cat", "dog", "hen")),
        (columns(BARE, 2, 3, 4, 0, 1), "1-3", ("x1", "x2", "x3")),
    ],
)
def test_targets_become_classes(table, text, label, classes):
    samples = pm.load(table(text), label=label)
    assert (samples.x.tolist(), samples.targets.tolist(), samples.classes) == (X, TARGETS, classes)


@pytest.mark.parametrize("targets", ["1,1,0", "0,0,0", "1,2,0", "1,x,0"])
def test_a_row_of_no_single_class_is_refused(table, targets):
    with pytest.raises(pm.InputError, match="row 8 needs a 1 in just one of columns 3-5"):
        pm.load(table(f"{NAMED}3,3,{targets}\n"), label="3-5")


def test_a_missing_target_is_a_missing_label(table):
    path = table(NAMED + "3,3,?,0,0\n")
    with pytest.raises(pm.InputError, match=r"row 8 .* the label is missing"):
        pm.load(path, label="3-5")
    assert len(pm.load(path, label="3-5", missing="drop")) == 6


@pytest.mark.parametrize(
    ("text", "label", "other"),
    [
        (BARE, "3-5", BARE),
        (BARE, "3-5", NAMED),
        (NAMED, "3-5", BARE),
        (NAMED, "3-5", columns(NAMED, 4, 1, 2, 0, 3)),
        (columns(BARE, 2, 3, 4, 0, 1), "1-3", columns(BARE, 2, 3, 4, 0, 1)),
    ],
)
def test_a_saved_model_reads_its_targets_in_other_files(perceptron, text, label, other):
    Path("train.csv").write_text(text), Path("other.csv").write_text(other)
    Path("inputs.csv").write_text(columns(BARE, 0, 1))
    run = "run", "train.csv", "--engine=fixed", "--json"
    whole = perceptron(*run, "--label", label, "--test=other.csv", "--save=m.json").json
    assert whole["confusion"] == [[2, 0, 0], [0, 2, 0], [0, 0, 2]]

    classes = pm.load("train.csv", label=label).classes
    for file in "other.csv", "inputs.csv":
        rows = perceptron("predict", "m.json", file).out.splitlines()[1:]
        assert [row.split(",")[1] for row in rows] == [classes[target] for target in TARGETS]
    assert perceptron("stream", "other.csv", "--model=m.json", "--json").json["accuracy"] == 1

    perceptron(*run, "--label", label, "--max-passes=1", "--save=start.json")
    for again in [], ["--label", label]:
        assert perceptron(*run, "--model=start.json", *again).json["weights"] == whole["weights"]


def test_new_rows_may_keep_a_dropped_column_and_lack_the_targets(table, tmp_path):
    rows = [f"{row},{100 + n}\n" for n, row in enumerate(BARE.splitlines())]
    text = columns("".join(rows), 2, 3, 4, 5, 0, 1)
    run = pm.run(table(text), label="1-3", drop=4, engine="fixed")
    found = pm.predict(run, table(columns(text, 3, 4, 5)))
    assert list(found.labels) == ["x1", "x1", "x2", "x2", "x3", "x3"]


@pytest.mark.parametrize("rows", [3, 4, 5])
def test_a_last_column_with_a_class_for_each_row_must_be_named(table, rows):
    path = table("sick,age,pulse\n" + "".join(f"{n % 2},30,{70 + n}\n" for n in range(rows)))
    with pytest.raises(pm.InputError, match="a value of its own in nearly every row"):
        pm.load(path)
    assert len(pm.load(path, label="sick").classes) == 2
    with pytest.warns(pm.DataWarning, match="the only row"):
        assert len(pm.load(path, label="pulse").classes) == rows


def test_targets_are_asked_about_though_a_class_has_no_row(table):
    path = table("".join(line for line in NAMED.splitlines(True) if not line.endswith("1,0\n")))
    with pytest.raises(pm.InputError, match="label='3-5'"):
        pm.load(path)


def test_a_stream_takes_its_classes_from_the_targets(table):
    with pm.stream(table(NAMED), label="3-5") as rows:
        assert sum(map(len, rows)) == 6
    assert rows.model.classes == ("cat", "dog", "hen")


def test_a_file_that_lacks_a_target_column_is_told_which(table):
    model = pm.run(table(NAMED), label="3-5", engine="fixed")
    with pytest.raises(pm.InputError, match="Add 'hen'"):
        pm.predict(model, table(columns(NAMED, 0, 1, 2, 3)))


@pytest.fixture
def trickle(monkeypatch):
    """Give text to standard input so that a stream gets it a row at a time."""

    def give(text):
        monkeypatch.setattr(source, "CHUNK_BYTES", 8)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))

    return give


@pytest.mark.parametrize(("repeats", "most_learned"), [(1, 6), (50, 20)])
def test_a_stream_is_asked_about_targets_however_its_rows_arrive(trickle, repeats, most_learned):
    trickle(BARE * repeats)
    with pm.stream(positive=1) as rows, pytest.raises(pm.InputError, match="label='3-5'"):
        list(rows)
    assert rows.samples <= most_learned


def test_a_stream_is_not_stopped_by_first_rows_that_only_look_like_targets(trickle):
    trickle("5,1,0,0\n6,0,1,0\n" * 20 + "7,0,1,1\n")
    with pm.stream(positive=1) as rows:
        assert sum(map(len, rows)) == 41
