"""Arrays, labels in a file of their own, kept missing cells, and files named like an example."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import sparse
from scipy.io import savemat

from perceptron_machine import InputError, load, plan, predict, run, save_model

DOTS, LABELS = [[1, 3], [2, 3], [2, 1], [3, 1]], [1, 1, 0, 0]
X = "1 3\n2 3\n2 1\n3 1\n"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(name, text):
    Path(name).write_text(text)
    return name


def assert_four_dots(data, **options):
    samples = load(data, **options)
    assert (samples.x.tolist(), samples.targets.tolist()) == (DOTS, LABELS)
    return samples


def test_npy():
    np.save("t.npy", np.column_stack([DOTS, LABELS]))
    assert_four_dots("t.npy")
    Path("t.gz").write_bytes(gzip.compress(Path("t.npy").read_bytes()))
    assert_four_dots("t.gz")
    np.save("t.npy", np.array(DOTS, object))
    with pytest.raises(InputError, match="not plain data"):
        load("t.npy")


@pytest.mark.parametrize(
    "variables",
    [
        {"table": np.column_stack([DOTS, LABELS])},
        {"X": DOTS, "y": np.array(LABELS)[:, None], "about": "dots"},
        {"X": DOTS, "Y": LABELS},
        {"X": sparse.csc_matrix(np.array(DOTS, float)), "y": LABELS},
        {"meas": DOTS, "species": np.array([["up"], ["up"], ["down"], ["down"]], object)},
        {"X": DOTS, "y": ["up", "up", "down", "down"]},
    ],
)
def test_mat(variables):
    savemat("t.mat", variables, do_compression=True)
    assert_four_dots("t.mat")


def test_a_mat_file_that_cannot_be_read_says_why():
    savemat("t.mat", {"X": np.transpose(DOTS), "y": LABELS})
    with pytest.raises(InputError, match="a row of inputs for each sample"):
        load("t.mat")
    Path("t.mat").write_bytes(Path("t.mat").read_bytes()[:-20])
    with pytest.raises(InputError, match="damaged, cut short"):
        load("t.mat")
    with pytest.raises(InputError, match="-v7"):
        load(written("t.mat", "MATLAB 7.3 MAT-file, Platform: GLNXA64"))


def test_an_arff_date_is_text():
    head = '@relation my dots\n@attribute d date "yyyy-MM-dd HH"\n@attribute a real\n'
    rows = '@attribute c {p,q}\n@data\n"2020-01-02 03",5,p\n"2020-01-03 03",6,q\n'
    assert load(written("t.arff", head + rows), drop="d").x.tolist() == [[5], [6]]


def test_spaces_inside_tabbed_cells_do_not_split_them():
    path = written("t.tsv", "day\ta\ty\n2020 1 2\t5\tp\n2020 1 3\t6\tq\n")
    assert load(path, drop="day").x.tolist() == [[5], [6]]
    with pytest.raises(InputError, match="'12 500' is not a number"):
        load(written("t.tsv", "12 500\t5\tp\n13 500\t6\tq\n"))


@pytest.mark.parametrize(
    ("inputs", "labels"),
    [
        (X, "1\n1\n0\n0\n"),
        (X, "1 1 -1 -1\n"),
        (X, "1,1,0,0"),
        (X, "y\n1\n1\n0\n0\n"),
        (X, "1,0\n1,0\n0,0\n0,0\n".replace(",0", ".0e+00")),
        (X, "way up\r\nway up\r\n\r\nway down\r\nway down\r\n"),
        ("a b\n" + X, ",kind\n0,up\n1,up\n2,down\n3,down\n"),
        (",0,1\n0,1,3\n1,2,3\n2,2,1\n3,3,1\n", "0\n1\n1\n0\n0\n"),
    ],
)
def test_labels_in_a_file_of_their_own(inputs, labels):
    samples = assert_four_dots(written("X.txt", inputs), labels=written("y.txt", labels))
    assert "labels from y.txt" in samples.notes


def test_labels_beside_arrays():
    np.save("X.npy", DOTS)
    np.save("y.npy", LABELS)
    assert_four_dots("X.npy", labels="y.npy")
    assert_four_dots(np.array(DOTS), labels=Path("y.npy"))


def test_a_skipped_row_takes_its_label_along():
    path = written("X.txt", X.replace("2 1", "9 9\n2 1"))
    assert_four_dots(path, labels=written("y.txt", "1\n1\n7\n0\n0\n"), skip_rows=3)
    assert_four_dots(path, labels=written("y.txt", "1\n1\n0\n0\n"), skip_rows=3)


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ("1\n1\n0\n", {}, "4 samples, but y.txt has 3 labels"),
        ("0\n1\n1\n0\n0\n", {}, "4 samples, but y.txt has 5 labels"),
        ("1,0\n1,0\n0,1\n0,1\n", {}, "y.txt has 2 columns"),
        ("1\n?\n0\n0\n", {}, "y.txt, for row 2 of X.txt: the label is missing"),
        ("1\n1\n0\n0\n", {"label": 1}, "from y.txt, so `label` has no use"),
    ],
)
def test_labels_that_do_not_fit_are_refused(labels, options, message):
    with pytest.raises(InputError, match=message):
        load(written("X.txt", X), labels=written("y.txt", labels), **options)


def test_a_model_from_two_files_predicts_with_and_without_labels():
    written("y.txt", "1\n1\n0\n0\n")
    save_model(run(written("X.txt", X), labels="y.txt", engine="fixed"), "m.json")
    assert predict("m.json", "X.txt").labels == ["1", "1", "0", "0"]
    judged = predict("m.json", "X.txt", labels=written("z.txt", "1\n0\n0\n0\n"))
    assert judged.confusion.accuracy == 0.75


def draw(*names):
    for n, name in enumerate(names):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.eye(20, k=n, dtype=np.uint8) * 255).save(name)


def test_labels_for_loose_images():
    draw("scans/1.png", "scans/2.png", "scans/10.png")
    samples = plan("scans", labels=written("y.txt", "b\nb\na\n")).samples
    assert (samples.classes, samples.targets.tolist()) == (("a", "b"), [1, 1, 0])


VOTES = "y,n,p\n?,y,q\nn,?,q\ny,y,p\nn,NA,q\n"


def test_a_missing_cell_is_kept_as_a_value_and_a_model_remembers_it():
    path = written("t.csv", VOTES)
    with pytest.raises(InputError, match="`missing='keep'`"):
        load(path, one_hot="1,2")
    result = run(path, one_hot="1,2", missing="keep", engine="fixed")
    samples = result.job.samples
    assert samples.names == ("x1=n", "x1=y", "x1=?", "x2=n", "x2=y", "x2=?")
    assert samples.x[[1, 4]].tolist() == [[0, 0, 1, 0, 1, 0], [1, 0, 0, 0, 0, 1]]
    save_model(result, "m.json")
    assert predict("m.json", path).labels == list("pqqpq")
    assert len(predict("m.json", path, missing="drop")) == 2


def test_missing_cells_are_kept_only_in_one_hot_columns():
    path = written("t.csv", VOTES)
    with pytest.raises(InputError, match="Name such columns with `one_hot`"):
        load(path, missing="keep")
    with pytest.raises(InputError, match=r"row 3, column 2.*only for one-hot columns"):
        load(path, missing="keep", one_hot=1)


def dropping_an_id(labels):
    rows = (f"{101 + n},{a},{b},{labels[n // 2]}\n" for n, (a, b) in enumerate(DOTS))
    save_model(run(written("train.csv", "".join(rows)), drop=1, engine="fixed"), "m.json")
    return "m.json"


def test_a_file_may_lack_the_dropped_column_or_the_label():
    model = dropping_an_id(["up", "down"])
    for text in "1,3,up\n3,1,down\n", "7,1,3\n8,3,1\n", "7,1,3,up\n8,3,1,down\n", "1,3\n3,1\n":
        assert predict(model, written("new.csv", text)).scores.tolist() == [10, -8]


def test_a_label_of_yes_or_no_is_not_read_as_an_input(perceptron):
    model, new = dropping_an_id("yn"), written("new.csv", "1,3,y\n3,1,n\n")
    with pytest.raises(InputError, match=r"column 3 could be the label or an input.*`label=3`"):
        predict(model, new)
    found = predict(model, new, label=3)
    assert (found.scores.tolist(), found.confusion.accuracy) == ([10, -8], 1)
    assert plan(new, model=model).samples.x.tolist() == [[1, 3], [3, 1]]
    assert plan("train.csv", drop=1, test=new).test.x.tolist() == [[1, 3], [3, 1]]
    streamed = perceptron("stream", new, "--model", model, "--label", 3, "--json").json
    assert (streamed["accuracy"], streamed["corrections"]) == (1, 0)


def test_a_column_that_could_be_the_label_or_an_input_is_asked_about():
    model, text = dropping_an_id("10"), "1,3,1\n3,1,0\n"
    with pytest.raises(InputError, match=r"could be the label or an input.*`label=3`") as refused:
        predict(model, written("new.csv", text))
    assert predict(model, "new.csv", label=3).scores.tolist() == [10, -8]
    header = str(refused.value).partition("this header: ")[2]
    assert predict(model, written("new.csv", f"{header}\n{text}")).scores.tolist() == [-8, -5]


def test_a_message_is_not_taken_for_the_label_of_one_class_against_the_rest():
    train = written("train.csv", "1,win a prize,spam\n2,lunch,ham\n3,at noon,work\n4,win,spam\n")
    model = run(train, header=False, drop=1, words=2, positive="spam", engine="fixed")
    with pytest.raises(InputError, match="column 2 could be the label or an input"):
        predict(model, written("new.csv", "7,win\n8,lunch\n"))


@pytest.mark.parametrize("option", [{"drop": 2}, {"one_hot": 2}, {"missing": "keep"}])
def test_an_option_may_not_change_a_models_columns(option):
    model = dropping_an_id(["up", "down"])
    with pytest.raises(InputError, match=f"`{min(option)}` does not agree with the columns"):
        plan("train.csv", model=model, **option)


def test_a_file_named_like_an_example(perceptron):
    written("xor", "1,3,p\n2,3,p\n2,1,q\n")
    own = perceptron("run", "xor", "--engine", "fixed").out
    assert "3 rows" in own
    assert "your own file (for the built-in example, give example:xor)" in own
    example = perceptron("run", "example:xor", "--engine", "fixed").out
    assert "4 rows" in example
    assert "the built-in example (for your own, give ./xor)" in example
    assert len(load("./xor")) == 3


def test_a_folder_named_like_an_example_is_taken_only_if_it_holds_images():
    Path("xor").mkdir()
    written("xor/perceptron.v", "")
    assert plan("xor").samples.notes == ("the built-in example (./xor holds no images)",)
    draw("letters/a/1.png", "letters/b/1.png")
    own = plan("letters").samples
    assert own.classes == ("a", "b")
    assert "your own folder (for the built-in example, give example:letters)" in own.notes
    assert len(plan("example:letters").samples.classes) == 8
