"""`HardwarePerceptron` among scikit-learn's tools, and results in notebooks."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, load_iris
from sklearn.linear_model import Perceptron
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from perceptron_machine import InputError, compare, load_model, predict, run
from perceptron_machine.estimator import HardwarePerceptron

X, Y = [[1, 3], [2, 3], [2, 1], [3, 1]], ["up", "up", "down", "down"]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("engine", ["fixed", "float"])
def test_check_estimator(engine):
    results = check_estimator(HardwarePerceptron(engine=engine))
    assert sum(result["status"] == "passed" for result in results) > 50


@pytest.mark.parametrize(
    "engine",
    [
        "fixed",
        "float",
        "myhdl",
        pytest.param("icarus", marks=[pytest.mark.slow, pytest.mark.needs("iverilog")]),
    ],
)
def test_four_dots(engine):
    model = HardwarePerceptron(engine=engine).fit(X, Y)
    assert (model.intercept_.tolist(), model.coef_.tolist()) == ([-1], [[-4, 5]])
    assert (model.n_iter_, len(model.trace_), model.run_.engine) == (5, 7, engine)
    assert model.decision_function(X).tolist() == [10, 6, -4, -8]
    assert pickle.loads(pickle.dumps(model)).predict(X).tolist() == Y


@pytest.mark.slow
@pytest.mark.parametrize("rate", [1, 0.1])
def test_float_equals_scikit_learn_on_digits(rate):
    x, y = load_digits(return_X_y=True)
    x = x / 7  # so that every sum is rounded
    ours = HardwarePerceptron(engine="float", rate=rate, max_passes=10).fit(x, y)
    theirs = Perceptron(shuffle=False, tol=None, eta0=rate, max_iter=10).fit(x, y)
    assert np.array_equal(ours.coef_, theirs.coef_)
    assert np.array_equal(ours.intercept_, theirs.intercept_)
    assert np.array_equal(ours.predict(x), theirs.predict(x))


@pytest.mark.parametrize("engine", ["fixed", "float"])
def test_partial_fit_equals_scikit_learn(engine):
    x, y = load_iris(return_X_y=True)
    x = np.rint(x * 10)
    ours, theirs = HardwarePerceptron(engine=engine), Perceptron(shuffle=False)
    for first in range(5):
        for model in ours, theirs:
            model.partial_fit(x[first::5], y[first::5], classes=[0, 1, 2])
    assert np.array_equal(ours.coef_, theirs.coef_)
    assert np.array_equal(ours.decision_function(x), theirs.decision_function(x))
    with pytest.raises(InputError, match="not in classes"):
        ours.partial_fit(x[:1], [7])


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::perceptron_machine.DataWarning")
def test_a_grid_search_over_a_pipeline():
    model = HardwarePerceptron(order="shuffle", keep="average", max_passes=10)
    grid = {"hardwareperceptron__input_format": ["Q1.0", "Q3.5"]}
    search = GridSearchCV(make_pipeline(StandardScaler(), model), grid, cv=3, error_score="raise")
    search.fit(*load_iris(return_X_y=True))
    assert search.best_params_ == {"hardwareperceptron__input_format": "Q3.5"}
    assert search.best_score_ > 0.85


@pytest.mark.slow
def test_it_saves_and_exports_with_a_frames_names(tmp_path):
    frame = pd.DataFrame(X, columns=["across", "high"])
    model = HardwarePerceptron().fit(frame, Y)
    model.save(tmp_path / "model.json")
    assert predict(tmp_path / "model.json", frame[["high", "across"]]).labels == Y
    assert tmp_path / "out" / "perceptron.v" in model.export(tmp_path / "out")
    assert "`across`" in (tmp_path / "out" / "README.md").read_text()


def test_results_are_tables_in_a_notebook_and_in_pandas():
    frame = pd.DataFrame(X, columns=["<b>", "high"]).assign(side=["<i>"] * 2 + ["0"] * 2)
    result = run(frame, engine="fixed", test=frame)
    found = predict(result, frame)
    assert result.to_pandas().loc["<i>"].to_dict() == {"bias": -1, "<b>": -4, "high": 5}
    assert result.trace.to_numpy()[1].tolist() == [1, 3, -1, 6, 0, -1, 2, 0]
    assert result.trace.to_pandas()["sample"].tolist().count(3) == 4
    assert found.to_pandas()["score"].tolist() == [10, 6, -4, -8]
    assert result.trace._repr_html_().count("<tr>") == 8
    for shown in result, result.test, found, compare(frame, engine="fixed"):
        html = shown._repr_html_()
        assert "<table>" in html
        assert "<b>" not in html
        assert "<i>" not in html
    assert "&lt;b&gt;" in result._repr_html_()


@pytest.mark.parametrize("engine", ["fixed", "float", "myhdl"])
def test_assigned_weights_are_the_ones_used(engine, tmp_path):
    model = HardwarePerceptron(engine=engine).fit([[1, 3], [2, 3], [2, 1], [3, 1]], [1, 1, 0, 0])
    model.coef_, model.intercept_ = np.array([[4000.5, -5]]), np.array([0.25])
    assert model.decision_function([[1, 3]]).tolist() == [3985.75]
    model.coef_[0, 0] = -2
    assert model.predict([[1, 3], [-1, 0]]).tolist() == [0, 1]
    model.save(tmp_path / "m.json")
    assert load_model(tmp_path / "m.json").weights.tolist() == [0.25, -2, -5]
    model.partial_fit([[1, 3]], [1])
    assert (model.intercept_.tolist(), model.coef_.tolist()) == ([1.25], [[-1, -2]])


def test_the_first_batch_starts_from_assigned_weights():
    model = HardwarePerceptron()
    model.coef_ = np.array([[-7, 1]])
    assert model.partial_fit([[1, 3]], [1], classes=[0, 1]).coef_.tolist() == [[-6, 4]]


@pytest.mark.parametrize(
    ("options", "name", "value", "said"),
    [
        ({}, "coef_", [[1], [2]], r"shape \(1, 2\)"),
        ({}, "intercept_", [np.nan], "finite"),
        ({"no_bias": True}, "intercept_", [1], "no_bias"),
        ({"weight_format": "Q5.0"}, "coef_", [[100, 0]], "Q5.0"),
    ],
)
def test_weights_that_the_model_cannot_have_are_refused(options, name, value, said):
    model = HardwarePerceptron(**options).fit([[1, 3], [2, 1]], [1, 0])
    setattr(model, name, value)
    with pytest.raises(InputError, match=said):
        model.predict([[1, 3]])
