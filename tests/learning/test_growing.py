"""A format that the product chose grows to hold new rows. One that the user gave clips them."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import Perceptron
from sklearn.model_selection import cross_val_predict

import perceptron_machine as pm
from virtual_boards import example, plugged

X, Y = [[1, 3], [2, 3], [2, 1], [3, 1]], ["up", "up", "down", "down"]
FAR = "10,5\n20,8\n"

pytestmark = pytest.mark.filterwarnings("error::perceptron_machine.DataWarning")


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pm.save_model(pm.run("four-dots", engine="fixed"), "m.json")
    return "m.json"


@pytest.mark.parametrize("engine", ["fixed", "myhdl"])
def test_a_saved_model_scores_rows_beyond_its_training_data(model, table, engine):
    found = pm.predict(model, table(FAR), engine=engine)
    assert (found.indices.tolist(), found.scores.tolist()) == ([0, 0], [-16, -41])


def test_a_saved_model_scores_rows_between_its_training_data(model, table):
    assert pm.predict(model, table("2.375,2.125\n")).scores.tolist() == [0.125]


def test_a_huge_row_costs_the_others_no_fraction_bits(model, table):
    found = pm.predict(model, table("2.375,2.125\n-1000000000,0\n"))
    assert found.scores.tolist() == [0.125, 3_999_999_999]


def test_a_rows_score_does_not_depend_on_the_other_rows(model, table):
    rows = ["1000000.4,800000.6\n", "1e9,5\n", "0.1,0.2\n"]
    alone = [pm.predict(model, table(row)).scores[0] for row in rows]
    assert pm.predict(model, table("".join(rows))).scores.tolist() == alone


def test_a_row_that_no_format_holds_stops_the_command(perceptron, model, table):
    printed = perceptron("predict", model, table("1,1\n1e12,0\n"))
    assert (printed.status, printed.out) == (2, "")
    assert "row 2" in printed.err
    assert "--engine float" in printed.err


def test_a_format_that_the_user_gave_clips_as_the_chip_would(table):
    trained = pm.run("four-dots", engine="fixed", input_format="Q3.0")
    with pytest.warns(pm.DataWarning, match="4 inputs are clipped"):
        assert pm.predict(trained, table(FAR)).scores.tolist() == [2, 2]


def test_training_on_from_a_model_learns_what_float_does(model, table):
    data = table("10,5,1\n20.5,8,-1\n")
    result = pm.compare(data, model=model, engine="fixed", max_passes=30)
    assert result.hardware.weights.tolist() == result.software.weights.tolist()
    assert (result.same, result.hardware.overflows) == (True, 0)
    assert "input_format" in pm.load_model(result.hardware).chosen


def test_test_rows_of_a_resumed_run_are_not_clipped(model, table):
    result = pm.run("four-dots", model=model, test=table("10,5,-1\n20,8,-1\n"), engine="fixed")
    assert result.test.accuracy == 1


@pytest.mark.parametrize("row", ["10,5,-1\n", "0.375,7.1,1\n"])
def test_test_rows_do_not_change_a_resumed_run(table, row):
    first = pm.run("four-dots", engine="fixed", keep="average", order="shuffle", max_passes=1)
    alone = pm.run("four-dots", model=first, engine="fixed")
    tested = pm.run("four-dots", model=first, engine="fixed", test=table(row))
    assert (tested.exact_weights, tested.passes) == (alone.exact_weights, alone.passes)
    finer = pm.compare(table("0.001,7.125,-1\n1,1,1\n"), model=tested, engine="fixed")
    assert np.allclose(finer.hardware.weights, finer.software.weights, atol=0.01)


SMALL = pm.Samples(np.array(X) / 100, [1, 1, 0, 0], ("down", "up"))


@pytest.mark.parametrize("resumed", [False, True])
def test_a_test_row_that_would_round_the_training_rows_away_stops_the_run(table, resumed):
    options = {"engine": "fixed", "no_bias": True}
    model = pm.run(SMALL, **options) if resumed else None
    with pytest.raises(pm.InputError, match=r"row 2.*too coarse for the training rows"):
        pm.run(SMALL, model=model, test=table("1,1,up\n999999999,5,down\n"), **options)


@pytest.mark.parametrize("rows", ["999999999,5,\n", "999999999,5,down\n0.02,0.0161,\n"])
def test_a_huge_row_that_teaches_nothing_leaves_a_streams_model_as_fine(table, rows):
    trained = pm.run(SMALL, engine="fixed", no_bias=True)
    with pm.stream(table(rows), model=trained) as stream:
        scores = [score for found in stream for score in found.scores.tolist()]
    assert stream.model.design.input_format == trained.job.design.input_format
    assert scores == pm.predict(trained, "t.csv").scores.tolist()


def test_a_format_that_is_taken_back_grows_again():
    learner = pm.HardwarePerceptron(input_format="Q3.0").fit(X, Y).set_params(input_format=None)
    assert learner.partial_fit([[10, 5]], ["up"]).coef_.tolist() == [[6, 10]]


def test_a_predict_only_export_holds_the_rows_of_its_data(perceptron, model, table):
    data = table("10,5,-1\n20,8,-1\n1,3,1\n")
    printed = perceptron("export", data, "--model", model, "--predict-only", "--out", "chip")
    assert (printed.status, "clipped" in printed.err) == (0, False)
    assert "Q6.0" in Path("chip/README.md").read_text()


def streamed(data, **options):
    with pm.stream(data, positive="up", **options) as rows:
        scores = [score for found in rows for score in found.scores.tolist()]
    return scores, rows.model.weights.tolist(), rows.overflows


@pytest.mark.parametrize("engine", ["fixed", "myhdl"])
def test_a_stream_learns_what_float_does_as_its_rows_grow(table, engine):
    data = table("1,3.25,up\n5000,4000,down\n-70000,9,down\n2e8,-3e8,up\n0.5,0.25,down\n1,1,\n")
    assert streamed(data, engine=engine) == streamed(data, engine="float")


def test_a_streams_weights_grow_before_they_overflow(table):
    data = table("1,up\n" * 9_000)
    scores, weights, overflows = streamed(data, input_format="UQ1.0", margin=1e6)
    assert (scores[-1], weights, overflows) == (17_998, [9_000, 9_000], 0)


def test_the_estimator_scores_rows_beyond_its_training_data():
    fitted = pm.HardwarePerceptron().fit(X, Y)
    assert fitted.decision_function([[10, 5], [20, 8]]).tolist() == [-16, -41]
    assert fitted.predict([[10, 5], [20, 8]]).tolist() == ["down", "down"]


def test_cross_validation_gives_scikit_learns_answers():
    x, y = np.array([*X, *X, [10, 5], [20, 8], [-30, 1], [0, 50]]), [*Y, *Y, *Y[::-1]]
    theirs = cross_val_predict(Perceptron(shuffle=False, tol=None), x, y, cv=3)
    assert cross_val_predict(pm.HardwarePerceptron(), x, y, cv=3).tolist() == theirs.tolist()


@pytest.mark.parametrize("first", ["fit", "partial_fit"])
def test_later_batches_may_be_larger_than_the_first(first):
    ours, theirs = pm.HardwarePerceptron(), Perceptron(shuffle=False, tol=None)
    for learner in ours, theirs:
        more = {"classes": ["down", "up"]} if first == "partial_fit" else {}
        getattr(learner, first)(X, Y, **more)
        learner.partial_fit([[90_000.5, 10], [-3e7, 4e7]], ["up", "down"])
        learner.partial_fit([[0.25, 0.125]], ["up"])
    assert ours.coef_.tolist() == theirs.coef_.tolist()


@pytest.mark.slow
@pytest.mark.needs("verilator", "make", "c++")
def test_a_board_stops_at_the_row_that_it_cannot_hold(perceptron, model, table):
    with plugged(*example("four-dots")) as board:
        on_board = "--engine", "board", "--port", board.port
        printed = perceptron("predict", model, table("1,3\n" + FAR), *on_board)
    assert (printed.status, printed.out) == (2, "")
    assert "row 2" in printed.err
    assert "A board's format cannot grow" in printed.err
