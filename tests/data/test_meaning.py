"""Labels, columns, missing cells, warnings and limits, and what each run says that it read."""

import gzip
import zipfile
from pathlib import Path

import pytest

from perceptron_machine import DataWarning, InputError, load, plan
from perceptron_machine.data import limits
from perceptron_model import trace
from support import PUBLIC_DATA

PETS = "Name,Weight,Barks,Coat,Kind\nRex,30,yes,short,dog\nTom,4,no,long,cat\n"
PETS += "Kit,3,N,short,cat\nBo,9,TRUE,Long,dog\n"


def test_a_run_says_what_it_read(perceptron, table):
    arguments = "run", table("Pets\n" + PETS), "--drop", "name,4", "--engine", "fixed"
    said = (
        "t.csv: 4 rows, 2 inputs; positive dog, negative cat\n         named columns; label in "
        "column 5 (Kind); 1 title row skipped; dropped 'Name', 'Coat'"
    )
    assert said in perceptron(*arguments).out
    beside_json = perceptron(*arguments, "--json")
    assert said in beside_json.err
    assert beside_json.json["samples"] == 4


def test_yes_and_no_are_numbers_and_one_hot_gives_an_input_per_value(table):
    samples = load(table(PETS), drop="name", one_hot=" COAT ")
    assert samples.names == ("Weight", "Barks", "Coat=long", "Coat=short")
    assert samples.x.tolist() == [[30, 1, 0, 1], [4, 0, 1, 0], [3, 0, 0, 1], [9, 1, 1, 0]]


@pytest.mark.parametrize(
    ("labels", "options", "classes", "targets"),
    [
        ("10 9 9 10", {}, ("9", "10"), [1, 0, 0, 1]),
        ("b A a B", {}, ("A", "b"), [1, 0, 0, 1]),
        ("true zero zero true", {}, ("zero", "true"), [1, 0, 0, 1]),
        ("1 1- 1- 1", {}, ("1-", "1"), [1, 0, 0, 1]),
        ("1 –1 –1 1", {}, ("–1", "1"), [1, 0, 0, 1]),
        ("+1 (1) (1) +1", {}, ("(1)", "+1"), [1, 0, 0, 1]),
        ("+ - - +", {}, ("-", "+"), [1, 0, 0, 1]),
        ("a b a b", {"positive": "A"}, ("b", "a"), [1, 0, 1, 0]),
        ("a b a b", {"negative": "b"}, ("b", "a"), [1, 0, 1, 0]),
        ("a b c a b c", {}, ("a", "b", "c"), [0, 1, 2, 0, 1, 2]),
        ("a b c a b c", {"positive": "b"}, ("not b", "b"), [0, 1, 0, 0, 1, 0]),
        ("a b c a b c", {"positive": "a", "negative": "c"}, ("c", "a"), [1, 0, 1, 0]),
        ("a b c a b c", {"classes": "c,b,a"}, ("c", "b", "a"), [2, 1, 0, 2, 1, 0]),
    ],
)
def test_classes(labels, options, classes, targets, table):
    samples = load(table("".join(f"0.5,{label}\n" for label in labels.split())), **options)
    assert (samples.classes, samples.targets.tolist()) == (classes, targets)


@pytest.mark.parametrize("cell", ["", "NA", "?", " n/a ", "NaN"])
def test_missing_cells_are_refused_or_dropped_and_counted(cell, table):
    path = table(f"a,b,c\n1,2,p\n\n3,{cell},q\n5,6,q\n7,8,{cell}\n")
    with pytest.raises(InputError, match=r"row 4, column 2 \('b'\): the value is missing"):
        load(path)
    samples = load(path, missing="drop")
    assert samples.lines.tolist() == [2, 5]
    assert "2 rows with a missing cell dropped" in samples.notes


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("", [], ["has no rows"]),
        ("a,b,c\n1,2,p\n3,q\n4,5,q\n", [], ["row 3 has 2 cells", "--skip-rows"]),
        ("1,2,p\n3,4,q,5\n4,5,q\n", [], ["row 2 has 4 cells"]),
        ("1,2,p\n3,4o,q\n4,5,q\n", [], ["row 2, column 2: '4o' is not a number", "Correct it"]),
        ("1,2,p\n3,1_0,q\n4,5,q\n", [], ["'1_0' is not a number"]),
        ("1,2,p\n3,-inf,q\n4,5,q\n", [], ["row 2, column 2: '-inf' is not a finite number"]),
        ("1,2,p\n3,1e999,q\n", ["--missing", "drop"], ["'1e999' is not a finite number"]),
        ('1,2,p\n3,4,"q\n4,5,q\n', [], ["row 2 opens a quote"]),
        ("1,2,p\n3,4,P\n", [], ["only one class", "--label"]),
        ("1,2,p\n3,?,q\n", ["--missing", "drop"], ["only one class"]),
        ("1,0.5\n2,0.25\n3,0.75\n", [], ["does not look like classes", "--label"]),
        ("1\n2\n3\n", [], ["needs a column of inputs"]),
        (PETS, [], ["'Name', 'Coat'", "--one-hot", "--drop"]),
        (PETS, ["--label", "age"], ["no column 'age'", "'Weight'"]),
        (PETS, ["--label", "6"], ["numbers go from 1 to 5"]),
        (PETS, ["--label", "kind", "--drop", "5"], ["both --drop and --label"]),
        (PETS, ["--drop", "1,4", "--positive", "cow"], ["the label 'cow'", "'dog', 'cat'"]),
        (PETS, ["--drop", "1,4", "--input-format", "8.8"], ["--input-format", "Q"]),
        (PETS, ["--encoding", "runes"], ["--encoding runes is unknown"]),
        (PETS, ["--label", "kind", "--one-hot", "5"], ["both --one-hot and --label"]),
        (PETS, ["--one-hot", "fur"], ["--one-hot: t.csv has no column 'fur'"]),
        (PETS, ["--sheet", "2"], ["--sheet has no meaning"]),
    ],
)
def test_bad_input_gets_one_message(text, options, words, perceptron, table):
    printed = perceptron("run", table(text), *options)
    assert (printed.status, printed.out, printed.err.count("\n")) == (2, "", 1)
    for word in words:
        assert word in printed.err


def test_warnings(table):
    rows = "".join(f"{n},{n % 3 / 1000},{n % 5},{'ab'[n % 2]}\n" for n in range(1, 31))
    path = table("n,tiny,size,kind\n" + rows)
    with pytest.warns(DataWarning, match=r"column 1 \('n'\) looks like an ID.*`drop=1`"):
        load(path)
    with pytest.warns(DataWarning, match="Q4.4 rounds column 'tiny' to nothing"):
        plan(path, drop=1, input_format="Q4.4")
    with pytest.warns(DataWarning, match="18 inputs are clipped.* row 3, column 'size'"):
        plan(path, drop="1,2", input_format="UQ1.0")
    with pytest.warns(DataWarning, match="row 7 is the only row with the label 'dogg'.*'dog'"):
        load(table("0.5,cat\n1,dog\n" * 3 + "2,dogg\n"))


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("MAX_FILE_BYTES", 30, "larger than the limit"),
        ("MAX_SAMPLES", 9, "past the limit"),
        ("MAX_VALUES", 19, "past the limit"),
        ("MAX_COLUMNS", 2, "has 3 columns"),
    ],
)
def test_limits(limit, value, message, table, monkeypatch):
    path = table("0.5,1,a\n1,0,b\n" * 5)
    assert len(load(path)) == 10
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=message):
        load(path)


def test_a_huge_file_line_or_row_is_refused_unread(table):
    with Path("huge.csv").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)  # a hole, which takes no room
    with pytest.raises(InputError, match="larger than the limit of 2 GiB"):
        load("huge.csv")
    Path("huge.csv").unlink()
    with pytest.raises(InputError, match="a line of more than"):
        load(table("1" * (limits.MAX_LINE_CHARACTERS + 1)))
    with pytest.raises(InputError, match="the limit is 65,536 inputs"):
        load(table("1," * 70_000 + "a\n"))


def test_the_limit_holds_for_what_is_packed(table, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 5_000)
    rows = b"0.5,a\n1,b\n" * 1_000
    Path("honest.gz").write_bytes(gzip.compress(rows))
    Path("joined.gz").write_bytes(gzip.compress(rows) + gzip.compress(b"1,b\n"))
    with zipfile.ZipFile("t.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("x.npy", rows)
    for name in "honest.gz", "joined.gz", "t.npz":
        with pytest.raises(InputError, match="once unpacked"):
            load(name)


def test_the_limit_of_a_trace(perceptron, monkeypatch):
    monkeypatch.setattr(trace, "MAX_TRACE_BYTES", 2_000)
    printed = perceptron("run", "xor", "--engine", "fixed", "--trace", "t.csv")
    assert printed.status == 2
    assert "The trace passed its limit" in printed.err
    assert not Path("t.csv").exists()


@pytest.mark.slow
@pytest.mark.public_data
@pytest.mark.parametrize(
    ("arguments", "shape"),
    [
        ("iris.data", (150, 4, 3)),
        ("wdbc.data --label 2 --drop 1", (569, 30, 2)),
        ("sonar.all-data", (208, 60, 2)),
        ("data_banknote_authentication.txt", (1372, 4, 2)),
        ("breast-cancer-wisconsin.data --drop 1 --missing drop", (683, 9, 2)),
        ("heart_scale", (270, 13, 2)),
        ("penguins.csv --label species --drop island,sex,year --missing drop", (342, 4, 3)),
        ("diabetes.arff", (768, 8, 2)),
        ("mnist_5k.csv.gz", (5000, 784, 10)),
    ],
)
def test_public_tables_train(arguments, shape, perceptron):
    name, *options = arguments.split()
    quick = "--engine", "fixed", "--max-passes", 1, "--json"
    printed = perceptron("run", PUBLIC_DATA / name, *options, *quick)
    result = printed.json
    assert (result["samples"], result["inputs"], len(result["classes"])) == shape
    assert result["corrections"] > 0
    assert "Warning" not in printed.err


@pytest.mark.parametrize("last", ["3,no", "3,1,no,7"])
def test_of_two_rows_the_ragged_one_is_that_which_differs_from_the_header(last, table):
    with pytest.raises(InputError, match=r"row 3 has . cells, but the table has 3 columns"):
        load(table(f"a,b,c\n1,2,yes\n{last}\n"))


def test_one_sample_is_enough_if_the_classes_are_named(perceptron, table):
    assert "name both with --classes" in perceptron("run", table("1,3,up\n")).err
    printed = perceptron("run", "t.csv", "--classes", "down,up", "--engine", "fixed", "--json")
    assert (printed.json["corrections"], printed.json["weights"]) == (1, [1, 1, 3])
    assert "Warning" not in printed.err
    with pytest.warns(DataWarning, match="Every row of t.csv has the class 'up'"):
        load(table("1,3,up\n2,3,up\n"), classes="down,up")


@pytest.mark.parametrize("gap", [".", "..", "-"])
def test_a_dot_or_dash_among_numbers_is_a_missing_cell(gap, table):
    path = table(f"age dens broke\n60 {gap} 0\n61 1.3 0\n62 1.2 1\n63 1.1 {gap}\n")
    with pytest.raises(InputError, match=r"row 2, column 2 \('dens'\): the value is missing"):
        load(path)
    samples = load(path, missing="drop")
    assert (samples.lines.tolist(), samples.classes) == ([3, 4], ("0", "1"))


def test_a_dot_among_words_is_a_word(table):
    samples = load(table("a,b,y\n1,.,.\n2,x,x\n"), one_hot="b")
    assert (samples.names, samples.classes) == (("a", "b=.", "b=x"), (".", "x"))
