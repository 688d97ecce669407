"""How long a user waits for a first real file, and for word of how long that will be."""

from __future__ import annotations

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from .measuring import Row, cpu_seconds, empty_cache


def measure(data: Path) -> Iterator[Row]:
    line = [sys.executable, "-m", "perceptron_machine", "compare", str(data / "wdbc.data")]
    line += ["--label", "2", "--drop", "1", "--engine"]
    subprocess.run([*line, "cxxrtl"], capture_output=True)  # the tools' own first use
    with empty_cache():
        start, cpu = time.perf_counter(), cpu_seconds()
        done = subprocess.run([*line, "cxxrtl"], capture_output=True, text=True)
        assert "Circuit (cxxrtl)" in done.stdout, done.stderr
        yield "compare wdbc, cxxrtl, empty cache: seconds", time.perf_counter() - start, "<=", 60
        yield "  CPU seconds", cpu_seconds() - cpu, "", None
    for engine in ("myhdl", "icarus"):
        start, cpu = time.perf_counter(), cpu_seconds()
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        with empty_cache(), subprocess.Popen([*line, engine], text=True, **pipes) as running:
            said = any("This run will take" in text for text in running.stderr or ())
            seconds, cpu = time.perf_counter() - start, cpu_seconds() - cpu
            running.terminate()
        assert said
        yield f"compare wdbc, {engine}: seconds until it says how long", seconds, "<=", 3
        yield "  CPU seconds", cpu, "", None
