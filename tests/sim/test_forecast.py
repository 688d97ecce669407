"""Which simulator `auto` takes, and what a long run says before it starts."""

import numpy as np
import pytest

from perceptron_machine import Samples, plan
from perceptron_model.errors import DataWarning
from perceptron_sim import engines
from perceptron_sim.engines.auto import choose_simulator, duration, warn_if_long
from perceptron_sim.engines.forecast import Forecast
from perceptron_sim.synthesis import cxxrtl
from perceptron_sim.tools import verilator

pytestmark = pytest.mark.filterwarnings("error")


def noise(passes):
    rng = np.random.default_rng(0)
    return plan(
        Samples(rng.integers(-8, 8, (4000, 8)), rng.integers(0, 2, 4000)), max_passes=passes
    )


@pytest.fixture
def installed(monkeypatch):
    def only(*names, first_uses=()):
        for name, tool in (("verilator", verilator), ("cxxrtl", cxxrtl)):
            monkeypatch.setattr(tool, "why_unusable", lambda n=name: None if n in names else "No.")
        monkeypatch.setattr(cxxrtl, "slow_first_uses", lambda: first_uses)

    return only


def said(forecast, engine):
    with pytest.warns(DataWarning) as caught:
        warn_if_long(forecast, engine)
    [warning] = caught
    return str(warning.message)


@pytest.mark.parametrize(
    ("names", "chosen"),
    [(("verilator", "cxxrtl"), "verilator"), (("cxxrtl",), "cxxrtl"), ((), "myhdl")],
)
def test_auto_compiles_a_long_job_and_no_short_one(installed, names, chosen):
    installed(*names)
    assert choose_simulator(Forecast(noise(1000))) == chosen
    assert choose_simulator(Forecast(plan("four-dots"))) == "myhdl"
    assert choose_simulator(Forecast(plan("four-dots", max_passes=10**7))) == "myhdl"


def test_only_a_long_job_waits_for_a_first_use(installed):
    installed("cxxrtl")
    assert choose_simulator(Forecast(noise(100))) == "cxxrtl"
    installed("cxxrtl", first_uses=["Slow."])
    assert choose_simulator(Forecast(noise(100))) == "myhdl"
    assert choose_simulator(Forecast(noise(1000))) == "cxxrtl"


def test_a_run_that_converges_early_says_nothing():
    warn_if_long(Forecast(plan("or", max_passes=10**7)), "ghdl")


def test_with_pip_alone_it_names_the_extra(installed):
    installed()
    assert said(Forecast(noise(1000)), "myhdl") == (
        "This run will take about 2 minutes on the myhdl engine, unless it converges before pass "
        '1,000. Compiled, it would take about 6 seconds: run `pip install ".[fast]"` in the '
        "project's folder. `engine='fixed'` gives the same result with no circuit, "
        "in a few seconds."
    )
    assert "folder, and use `engine='cxxrtl'`." in said(Forecast(noise(1000)), "icarus")


def test_it_names_what_is_left_to_gain(installed):
    installed("verilator")
    job = noise(100_000)
    assert "With `engine='verilator'` it would" in said(Forecast(job), "board")
    assert "Without the trace it would" in said(Forecast(job, trace=True), "verilator")
    assert "Without the waveform it would" in said(Forecast(job, waveform=True), "verilator")
    assert said(Forecast(noise(10**7)), "fixed").endswith("A lower `max_passes` would shorten it.")


def test_a_faster_line_makes_a_board_faster():
    slow, fast = (Forecast(noise(10), baud=baud).seconds("board") for baud in (10_000, 1_000_000))
    assert slow == pytest.approx(100 * fast) == 44_000 * 5 * 10 / 10_000


@pytest.mark.filterwarnings("default")
@pytest.mark.parametrize("command", ["run", "compare"])
def test_the_command_says_so_before_the_simulator_starts(
    command, installed, perceptron, monkeypatch
):
    def interrupted(*_):
        raise KeyboardInterrupt

    installed("verilator")
    monkeypatch.setattr(engines, "open_simulator", interrupted)
    done = perceptron(command, "xor", "--max-passes", 1_000_000, "--engine", "icarus")
    assert "minutes on the icarus engine" in done.err
    assert "With --engine verilator it would take" in done.err


@pytest.mark.parametrize(
    ("seconds", "text"),
    [
        (3, "a few seconds"),
        (44, "about 40 seconds"),
        (95, "about 2 minutes"),
        (9e4, "about 20 hours"),
    ],
)
def test_a_time_is_given_to_one_digit(seconds, text):
    assert duration(seconds) == text
