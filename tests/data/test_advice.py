"""A message names its cause, and each choice that it lists gives the right samples."""

import ast
import re
from pathlib import Path

import pytest

from perceptron_machine import DataWarning, InputError, load
from support import PUBLIC_DATA

QUICK = "--engine", "fixed", "--max-passes", 1, "--json"


def rows(count, row):
    return "".join(row(n) + "\n" for n in range(count))


def keywords(refused):
    """The options that a message gives with their values, as Python takes them."""
    found = re.findall(r"`(\w+)=([^`]+)`", str(refused.value))
    return {name: ast.literal_eval(value) for name, value in found}


TEXT = {
    "text that starts late": (
        "a,b,c,y\n1,red,no,0\n2,blue,yes,1\n3,red,unknown,0\n4,blue,unknown,1\n",
        "--one-hot b,c",
        (4, 6),
    ),
    "text far down the file": (
        "a,b,y\n" + rows(12_000, lambda n: f"{'pq'[n % 2]},{'yz'[n > 11_000]},{n % 2}"),
        "--one-hot a,b",
        (12_000, 4),
    ),
    "many columns": (
        ",".join(f"c{j}" for j in range(15))
        + "\n"
        + rows(30, lambda n: ",".join("pq"[n % 2] * 15)),
        "--one-hot 1-14",
        (30, 28),
    ),
    "names": ("who,a,y\n" + rows(9, lambda n: f"no{n},0.5,{n % 2}"), "--drop who", (9, 1)),
    "prose": (
        "say,y\n" + rows(9, lambda n: f"this is note {n},{n % 2}"),
        "--words say",
        (9, 1024),
    ),
    "units": ("w,a,y\n" + rows(9, lambda n: f"{n % 3} kg,0.5,{n % 2}"), "--drop w", (9, 1)),
    "measurements and a word": (
        "w,a,y\n" + rows(12, lambda n: f"{n / 2 if n % 4 else 'none'},0.5,{n % 2}"),
        "--drop w",
        (12, 1),
    ),
    "slips": (
        rows(200, lambda n: f"{'4o' if n in (50, 150) else n / 2},0.5,{n % 2}"),
        "--skip-rows 51,151",
        (198, 2),
    ),
    "the label first": (rows(9, lambda n: f"{'BM'[n % 2]},0.5,{n / 4}"), "--label 1", (9, 2)),
    "a column named class": (
        "class,a,b\n" + rows(8, lambda n: f"{'ep'[n % 2]},0.5,{'uv'[n // 4]}"),
        "--label class --one-hot b",
        (8, 3),
    ),
    "remarks last": (
        "a,kind,remark\n" + rows(8, lambda n: f"0.5,{'pq'[n % 2]},seen{n}"),
        "--label kind --drop remark",
        (8, 1),
    ),
    "an empty last column": ("a,y,notes\n1,p,\n2,p,\n3,q,\n", "--label y --drop notes", (3, 1)),
    "missing cells too": (
        "a,b,y\n" + rows(9, lambda n: f"{'pq'[n % 2]},{n / 2 if n < 8 else '?'},{n % 2}"),
        "--one-hot a --missing drop",
        (8, 3),
    ),
    "numbers for names": (
        "0,1,2\n" + rows(8, lambda n: f"0.5,{'pq'[n % 2]},{n % 2}"),
        "--one-hot 1",
        (8, 3),
    ),
}


@pytest.mark.parametrize("case", TEXT)
def test_text_is_refused_with_its_place_and_the_right_options_read_it(case, perceptron, table):
    text, options, shape = TEXT[case]
    refused = perceptron("run", table(text), *QUICK)
    assert refused.status == 2
    assert re.search(r"row \d+, column \d.*(is not a number|is missing)", refused.err)
    result = perceptron("run", "t.csv", *options.split(), *QUICK).json
    assert (result["samples"], result["inputs"]) == shape


RISKS = "risk,age,pulse\n" + rows(30, lambda n: f"{'LMH'[n % 3]},{20 + n * 7 % 30},{60 + n % 5}")


def test_a_first_column_of_text_is_first_offered_as_the_label_and_every_choice_works(table):
    with pytest.raises(InputError, match=r"row 2, column 1 \('risk'\): 'L' is not a") as refused:
        load(table(RISKS))
    choices = re.findall(r"`(\w+)", str(refused.value))
    assert (choices, keywords(refused)) == (
        ["label", "one_hot", "words", "drop"],
        {"label": "risk"},
    )
    assert [load("t.csv", **{choice: "risk"}).inputs for choice in choices] == [2, 4, 1025, 1]


def test_gaps_among_words_are_first_offered_to_be_kept(table):
    path = table("hours,plan,ok\n35,none,bad\n36,?,good\n37,full,bad\n38,?,bad\n39,none,good\n")
    with pytest.raises(InputError, match="'none' is not a number") as refused:
        load(path)
    assert keywords(refused)["missing"] == "keep"
    with pytest.raises(InputError, match=r"row 3, .*`missing='keep'`.*`missing='drop'`.*`drop`"):
        load(path, one_hot="plan")
    assert len(load(path, one_hot="plan", missing="keep")) == 5
    assert len(load(path, one_hot="plan", missing="drop")) == 3


def test_rows_in_memory_are_not_to_be_skipped():
    with pytest.raises(InputError, match="remove the row") as refused:
        load([[1, "p"], [2, "p"], ["3o", "q"], [4, "q"]])
    assert "skip_rows" not in str(refused.value)


@pytest.mark.parametrize("text", ["1,4,p\n3,q\n3,0,q\n", "a,b,c\ncm,cm,-\n1,4,p\n3,0,q\n"])
def test_a_bad_test_row_is_not_to_be_skipped_in_training_too(text, perceptron, table):
    Path("test.csv").write_text(text)
    given = "run", table("1,3,p\n2,3,p\n2,1,q\n3,1,q\n"), "--test", "test.csv", *QUICK
    said = perceptron(*given).err
    assert re.search(r"test.csv.* 2 .*[Rr]emove", said)
    assert "--skip-rows" not in said
    Path("test.csv").write_text(text.replace(text.splitlines()[1], ""))
    result = perceptron(*given).json
    assert (result["samples"], result["test_samples"]) == (4, 2)


def test_an_option_without_meaning_is_named_as_its_flag(perceptron):
    assert "--skip-rows has no meaning" in perceptron("run", "xor", "--skip-rows", 1).err
    assert "--no-header has no meaning" in perceptron("run", "xor", "--no-header").err


def test_each_bad_row_is_named_in_turn_and_may_be_skipped(table):
    path = table("a,b,c\ncm,cm,-\n1,2,p\n3,q\n4,5,q\n")
    with pytest.raises(InputError, match=r"row 4 has 2 cells.*`skip_rows`"):
        load(path, skip_rows=2)
    assert load(path, skip_rows="2,4").lines.tolist() == [3, 5]


@pytest.mark.public_data
@pytest.mark.parametrize(
    ("name", "others", "classes"),
    [
        ("penguins.csv", {"drop": "island,sex", "missing": "drop"}, "Adelie Chinstrap Gentoo"),
        ("wdbc.data", {"drop": 1}, "B M"),
    ],
)
def test_the_label_that_is_offered_for_public_tables_is_theirs(name, others, classes):
    with pytest.raises(InputError) as refused:
        load(PUBLIC_DATA / name)
    label = keywords(refused)["label"]
    assert load(PUBLIC_DATA / name, label=label, **others).classes == tuple(classes.split())


def test_a_model_is_not_advised_to_change_its_columns(perceptron, table):
    perceptron("run", "four-dots", "--save", "m.json", *QUICK)
    said = perceptron("predict", "m.json", table("1,p,1\n2,p,1\n2,q,-1\n")).err
    assert "'p' is not a number" in said
    assert "--" not in said


def test_a_header_that_is_one_name_short_is_not_to_be_skipped(table):
    with pytest.raises(InputError, match="one name for each column") as refused:
        load(table("a b y\n7 1 3 p\n2 2 3 p\n9 2 1 q\n"))
    assert "skip_rows" not in str(refused.value)


def test_a_column_that_is_mostly_empty_is_to_be_dropped_and_not_its_rows(table):
    path = table("a,b,y\n1,,p\n2,,p\n3,,q\n4,5,q\n")
    with pytest.raises(InputError, match="add 'b' to `drop`"):
        load(path)
    assert len(load(path, drop="b")) == 4
    path = table("a,y,notes\n1,0,\n2,0,\n3,1,\n")
    with pytest.raises(InputError, match="add 'notes' to `drop`"):
        load(path)
    assert load(path, drop="notes").classes == ("0", "1")


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
def test_rows_in_quotes_are_named_as_the_cause(separator, table):
    text = '"1,3,1"\n"2,3,1"\n"2,1,0"\n"3,1,0"\n'.replace(",", separator)
    with pytest.raises(InputError, match=r"each whole row is inside one pair of quotes.*Remove"):
        load(table(text))
    assert load(table(text.replace('"', ""))).x.shape == (4, 2)


@pytest.mark.parametrize("first", ["0,1,2", "1,2,3"])
def test_column_numbers_above_whole_numbers_are_asked_about(first, table):
    path = table(first + "\n" + "4,5,2\n6,7,3\n" * 3)
    with pytest.raises(InputError, match=r"row 1 could be a header or data.*`header=True` or"):
        load(path)
    assert (len(load(path, header=True)), len(load(path, header=False))) == (6, 7)


@pytest.mark.parametrize("name", ["label", "Class", "TARGET"])
def test_a_label_among_the_inputs_is_asked_about(name, perceptron, table):
    path = table(f"{name},a,b\n0,0,1\n1,1,1\n0,0,0\n1,1,0\n")
    asked = perceptron("run", path, *QUICK)
    assert asked.status == 2 and f"the label could be column 1 ('{name}')" in asked.err
    said = perceptron("run", path, "--label=3", *QUICK).err
    assert f"column 1 ('{name}') is used as an input" in said
    followed = perceptron("run", path, *re.search(r"--label \w+", asked.err)[0].split(), *QUICK).err
    assert "Warning" not in followed
    assert "label in column 1" in followed


TRAIN, DOTTED = "1,3,>5\n2,3,>5\n2,1,<=5\n3,1,<=5\n", "1,4,>5.\n3,0,<=5.\n2,5,>5.\n"


def test_labels_that_differ_by_a_final_dot(perceptron, table):
    said = perceptron("run", table(2 * (TRAIN + DOTTED)), *QUICK).err
    assert re.search("only by a final dot.* give --classes without the dots", said)
    result = perceptron("run", "t.csv", "--classes", "<=5,>5", *QUICK).json
    assert (result["samples"], result["classes"]) == (14, ["<=5", ">5"])
    with pytest.warns(DataWarning, match="final dot"):
        assert load("t.csv", positive=">5").targets.sum() == 8


def test_a_final_dot_in_the_test_file_is_the_same_class(perceptron, table):
    Path("test.csv").write_text(DOTTED)
    printed = perceptron("run", table(TRAIN), "--test", "test.csv", "--engine", "fixed", "--json")
    assert printed.json["confusion"] == [[1, 0], [0, 2]]
    assert printed.err.count("'>5.' differs from the class '>5' only by a final dot") == 1
