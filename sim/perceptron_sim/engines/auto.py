"""The `auto` engine's choice of a simulator, and the warning before a run that will be long."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from perceptron_model.errors import keyword, warn

from ..synthesis import cxxrtl
from ..tools import verilator
from ..tools.install import FAST_EXTRA
from .forecast import Forecast
from .table import MODELS

LONG = 20
"""A run of more seconds than this is announced."""


def choose_simulator(forecast: Forecast) -> str:
    """Return the name of the simulator that is expected to finish the run soonest.

    MyHDL's starts at once. A compiled simulator runs faster, but takes seconds to build, so it wins
    only on long runs. The remaining simulators are slower than MyHDL's, and are never chosen.
    """
    if forecast.seconds("myhdl") <= forecast.seconds("verilator"):
        return "myhdl"  # even at its longest, so there is no need for a trial
    forecast = forecast.after_trial
    in_myhdl = forecast.seconds("myhdl")
    if in_myhdl <= forecast.seconds("verilator") or not (compiled := _compiled_simulator()):
        return "myhdl"
    # A slow first use is repaid by later runs, but only a long run is made to wait for it.
    waits = compiled == "cxxrtl" and in_myhdl <= LONG and cxxrtl.slow_first_uses()
    return "myhdl" if waits or in_myhdl <= forecast.seconds(compiled) else compiled


def _compiled_simulator() -> str | None:
    """Return the name of the best compiled simulator that works on this computer, if any does."""
    if not verilator.why_unusable():
        return "verilator"
    return None if cxxrtl.why_unusable() else "cxxrtl"


def warn_if_long(forecast: Forecast, engine: str, *, own_design: bool = False) -> None:
    """Warn if training on `engine` is expected to take long, and suggest quicker ways."""
    if forecast.seconds(engine) <= LONG:
        return
    forecast = forecast.after_trial
    seconds, limit = forecast.seconds(engine), forecast.job.schedule.max_passes
    if seconds <= LONG:
        return
    said = f"This run will take {duration(seconds)} on the {engine} engine"
    if forecast.known_samples is None and limit > 1:
        said += f", unless it converges before pass {limit:,}"
    ways = [] if own_design or engine in MODELS else list(_quicker_ways(forecast, engine))
    if not ways and limit > 1:
        ways = ["A lower `max_passes` would shorten it."]
    warn(" ".join([f"{said}.", *ways]))


def _quicker_ways(forecast: Forecast, engine: str) -> Iterator[str]:
    """Yield a sentence for each change that would at least halve the time of the run."""
    half = forecast.seconds(engine) / 2
    bare = replace(forecast, trace=False, waveform=False)
    compiled = _compiled_simulator()
    if (seconds := forecast.seconds(compiled or "cxxrtl")) < half:
        if compiled:
            yield f"With {keyword('engine', compiled)} it would take {duration(seconds)}."
        else:
            then = "" if engine == "myhdl" else f", and use {keyword('engine', 'cxxrtl')}"
            yield f"Compiled, it would take {duration(seconds)}: run {FAST_EXTRA}{then}."
    elif (seconds := bare.seconds(engine)) < half:
        extra = "waveform" if forecast.waveform else "trace"
        yield f"Without the {extra} it would take {duration(seconds)}."
    if (seconds := bare.seconds("fixed")) < half:
        yield f"`engine='fixed'` gives the same result with no circuit, in {duration(seconds)}."


def duration(seconds: float) -> str:
    """Return a rough length of time in words, such as `about 2 minutes`."""
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 1.5 * length:
            return f"about {_rounded(seconds / length):,} {unit}"
    return f"about {_rounded(seconds)} seconds" if seconds >= 5 else "a few seconds"


def _rounded(number: float) -> int:
    """Round a number to one significant digit."""
    return int(float(f"{number:.0e}"))
