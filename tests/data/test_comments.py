"""Lines that start with # or %: comments, unless they are rows of the table."""

import pytest

from perceptron_machine import load
from perceptron_machine.data import source

IDS = "id,a,b,kind\nA1,1,3,yes\n#2,2,3,yes\nA3,2,1,no\n%4,3,1,no\n"
PLAIN = IDS.replace("#", "A").replace("%", "A")
MESSAGES = "text,kind\nhello you,ham\n#1 free prize,spam\n% off now,spam\nlunch,ham\nwin,spam\n"
DOTS = [[1, 3], [2, 3], [2, 1], [3, 1]]


@pytest.mark.parametrize(
    "text",
    [
        IDS,
        IDS.replace(",", " "),
        IDS.replace(",", "\t"),
        IDS.replace("A", "#"),
        IDS.replace("A1", "#1").partition("\n")[2],
        IDS.replace("#2,2", '# 2,"2"'),
    ],
)
def test_an_id_may_start_as_a_comment_does(table, text):
    samples = load(table(text), drop=1)
    assert samples.x.tolist() == DOTS
    assert any("with # or % in front read as data" in note for note in samples.notes)


@pytest.mark.parametrize("separator", ",\t")
def test_a_message_may_too(perceptron, table, separator):
    path = table("# Messages, sorted\n".replace(",", separator) + MESSAGES.replace(",", separator))
    assert load(path, words="text").lines.tolist() == [3, 4, 5, 6, 7]
    options = "--words=text", "--positive=spam", "--json"
    assert perceptron("stream", path, *options).json["samples"] == 5


def test_every_message_gets_a_prediction(perceptron, table):
    perceptron("run", table(MESSAGES), "--words=text", "--engine=fixed", "--save=m.json")
    printed = perceptron("predict", "m.json", table("text\n#1 free prize\nlunch\n% off now\n"))
    assert [row.split(",")[1] for row in printed.out.splitlines()[1:]] == ["spam", "ham", "spam"]


@pytest.mark.parametrize(
    "text",
    [
        "# id,a,b,kind\n" + PLAIN.partition("\n")[2],
        "# Dots, drawn, then, measured\n" + PLAIN,
        PLAIN.replace("A3", '# a 5" ruler\n% from here, on, all, no\nA3'),
        PLAIN.replace(",", " ").replace("A3", "# 2 more follow\n# 2 3 no\nA3"),
        f"```csv\n{PLAIN}```\n",
        PLAIN.replace("A", "").replace("kind\n", "kind\n#5,9,9,no\n"),
    ],
)
def test_a_comment_stays_one(table, text):
    assert load(table(text), drop=1).x.tolist() == DOTS


def test_comments_may_fill_the_first_read(table, monkeypatch):
    monkeypatch.setattr(source, "CHUNK_BYTES", 16)
    assert load(table("# drawn, then measured\n" * 3 + IDS), drop=1).x.tolist() == DOTS


def test_a_first_column_may_turn_to_text_far_down(table):
    rows = "".join(f"{n},{n % 3},{n % 2}\n" for n in range(60))
    assert len(load(table(f"id,a,kind\n{rows}A61,1,1\n#62,2,0\n"), drop="id")) == 62


def test_a_row_that_counts_up_is_data_below_a_header_in_a_comment(table):
    assert load(table("# a,b,kind\n1,2,3\n4,4,2\n5,1,3\n")).lines.tolist() == [2, 3, 4]
