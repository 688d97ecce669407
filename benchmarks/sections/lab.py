"""Measures how soon the lab answers, as twelve dots are dragged and their settings changed."""

from __future__ import annotations

import json
import statistics
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

from perceptron_machine.web.lab.server import Server
from perceptron_machine.web.lab.service import Lab

from .measuring import Row

SETTINGS = (
    *({"input_format": form} for form in ("Q4.0", "Q4.1", "Q4.2", "Q8.8")),
    *({"weight_format": "Q3.2", "overflow": way} for way in ("saturate", "wrap")),
    *({"rate": "0.3", "rounding": way} for way in ("nearest", "floor")),
    *({"margin": "2"}, {"tie": "positive"}, {"order": "shuffle"}, {"init": "random"}),
)


def measure(data: Path) -> Iterator[Row]:
    """Yield the times from a request to the end of the lab's first answer."""
    with Lab() as lab, Server(lab, 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def ask(topic: str, question: object) -> Any:
            origin = {"Origin": server.address.rstrip("/")}
            body = json.dumps(question).encode()
            return json.load(urlopen(Request(server.address + topic, body, origin)))

        def milliseconds(dots: object, options: dict[str, str]) -> float:
            start = time.perf_counter()
            assert "sides" in ask("run", {"data": dots, "options": options, "quick": True})
            return 1000 * (time.perf_counter() - start)

        dots = ask("setup", {})["examples"]["twelve-dots"]["data"]
        yield "lab, twelve dots: ms for the very first answer", milliseconds(dots, {}), "", None
        times = {"a new setting": [milliseconds(dots, options) for options in SETTINGS]}
        for _ in range(40):  # across the line, to where no line parts the dots
            dots["dots"][0]["x"][0] += 0.125
            times.setdefault("a moved dot", []).append(milliseconds(dots, {}))
        server.shutdown()
    for change, taken in times.items():
        yield f"  {change}: median ms", statistics.median(taken), "", None
        yield "    slowest", max(taken), "<=", 300
