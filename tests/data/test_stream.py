"""Rows from a pipe: each is predicted, and then learned from."""

import os
import select
import signal
import subprocess
import sys

import pytest

from perceptron_machine import DataWarning, load_model, run, stream
from perceptron_machine.data.inputs import word_buckets

DOTS = "1,3,up\n2,3,up\n2,1,down\n3,1,down\n"


@pytest.mark.parametrize("engine", ["fixed", "float", "myhdl"])
def test_five_rounds_of_the_four_dots_are_the_textbook_run(engine, perceptron, table):
    arguments = "stream", table(DOTS * 5), "--positive", "up", "--engine", engine
    result = perceptron(*arguments, "--json").json
    assert (result["samples"], result["corrections"], result["weights"]) == (20, 7, [-1, -4, 5])
    lines = perceptron(*arguments).out.splitlines()
    assert [float(line.split(",")[2]) for line in lines[-4:]] == [10, 6, -4, -8]


def test_a_row_is_predicted_before_it_is_learned_and_one_without_a_label_is_not(perceptron, table):
    printed = perceptron(
        "stream", table("1,3,up\n1,3,\n2,1,\n2,1,down\n2,1,?\n"), "--classes=down,up"
    )
    assert printed.out.split()[1:] == ["1,down,0", "2,up,11", "3,up,6", "4,up,6", "5,down,0"]
    assert "5 rows, 2 corrections" in printed.err


def test_several_classes_learn_as_in_one_pass(table):
    path = table("1,3,a\n2,1,b\n-1,0.5,c\n" * 4)
    with stream(path, classes="a,b,c") as learner:
        assert sum(map(len, learner)) == 12
    assert learner.model.exact_weights == run(path, engine="fixed", max_passes=1).exact_weights


def test_a_stream_goes_on_from_its_saved_model(perceptron, table):
    perceptron("stream", table(DOTS * 2), "--classes", "down,up", "--save", "m.json")
    perceptron("stream", table(DOTS * 3), "--model", "m.json", "--save", "m.json")
    assert load_model("m.json").weights.tolist() == [-1, -4, 5]


def test_a_bad_row_stops_it_but_what_came_before_is_answered_and_saved(perceptron, table):
    path = table(DOTS + "1,oops,up\n" + DOTS)
    printed = perceptron("stream", path, "--positive", "up", "--save", "m.json")
    assert (printed.status, len(printed.out.splitlines())) == (2, 5)
    assert "row 5, column 2: 'oops'" in printed.err
    assert load_model("m.json").weights.tolist() == [0, -1, 2]


def test_a_stream_that_fails_replaces_only_the_model_that_it_started_from(perceptron, table):
    perceptron("run", table(DOTS), "--save", "m.json")
    path = table("1,3,down\n1,oops,up\n")
    printed = perceptron("stream", path, "--positive", "up", "--save", "m.json")
    assert "m-stopped-1.json" in printed.err
    assert load_model("m.json").weights.tolist() == [-1, -4, 5]
    assert load_model("m-stopped-1.json").weights.tolist() == [-1, -1, -3]
    perceptron("stream", path, "--model", "m.json", "--save", "m.json")
    assert load_model("m.json").weights.tolist() == [-2, -5, 2]


def test_the_classes_must_be_named_and_a_misspelt_one_is_noticed(perceptron, table):
    printed = perceptron("stream", table(DOTS))
    assert (printed.status, "Give --positive, --classes" in printed.err) == (2, True)
    with (
        pytest.warns(DataWarning, match="had the label 'upp'"),
        stream(table(DOTS), positive="upp") as s,
    ):
        list(s)


def test_words_keep_their_buckets_because_saved_models_rely_on_it():
    assert word_buckets("WIN a prize, Straße!", 1024) == [886, 579, 961, 61]


def test_messages_are_sorted_by_their_words(perceptron, table):
    text = 'spam\tWin a "free prize\nham\tLunch at noon, then?\n' * 2 + "\tfree PRIZE\n\tlunch\n"
    printed = perceptron("stream", table(text), "--label=1", "--words=2", "--classes=ham,spam")
    assert [line.split(",")[1] for line in printed.out.split()[3:]] == ["spam", "ham"] * 2


@pytest.mark.parametrize(
    "text", ["Text\nwin, free\nlunch, at noon\n", "win a prize\nlunch at noon\n" + "ok\n" * 30]
)
def test_a_file_of_messages_alone_is_one_column(text, perceptron, table):
    training = table("kind\ttext\nspam\tWin a free prize\nham\tLunch at noon, then?\n")
    perceptron("stream", training, "--label=1", "--words=text", "--positive=spam", "--save=m.json")
    found = perceptron("predict", "m.json", table(text), "--json").json
    assert found["predictions"][:2] == ["spam", "not spam"]
    assert found["rows"][0] == (2 if text.startswith("Text") else 1)


@pytest.mark.slow
@pytest.mark.parametrize("stop", [None, signal.SIGTERM])
def test_each_row_is_answered_while_the_pipe_is_open(stop, tmp_path):
    command = [sys.executable, "-m", "perceptron_machine", "stream", "--classes=down,up"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*command, "--save", tmp_path / "m.json"], **pipes) as process:

        def answer(row, lines=1):
            os.write(process.stdin.fileno(), row)
            text = b""
            while text.count(b"\n") < lines:
                assert select.select([process.stdout], [], [], 60)[0], "no answer"
                more = os.read(process.stdout.fileno(), 100)
                assert more, "it stopped"
                text += more
            return text.splitlines()[-1]

        assert answer(b"a,b,side\n1,3,up\n", lines=2) == b"2,down,0"
        assert answer(b"2,1,down\n\n# more to come\n") == b"3,up,6"
        if stop:
            process.send_signal(stop)
            process.wait(60)
        process.communicate(timeout=60)
    assert process.returncode == (130 if stop else 0)
    assert load_model(tmp_path / "m.json").weights.tolist() == [0, -1, 2]


def test_a_gap_among_numbers_is_not_offered_to_be_kept(perceptron, table):
    said = perceptron("stream", table(DOTS + "1,?,up\n"), "--positive=up").err
    assert "--missing drop" in said
    assert "--missing keep" not in said
