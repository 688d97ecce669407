"""Measures how soon the lab answers, as twelve dots are dragged and their settings changed.

The drag is also timed in each browser, on the server and on a static site. That needs the programs
that the browser tests need.
"""

from __future__ import annotations

import json
import statistics
import subprocess
import sys
import tempfile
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
ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "tests"))

TIME_THE_ANSWERS = """
window.taken = [];
let moved = 0;
addEventListener("pointermove", (event) => (moved ||= event.buttons && event.timeStamp), true);
new MutationObserver(() => {
    if (!moved || document.querySelector("#dots").ariaBusy === "true") return;
    taken.push(performance.now() - moved);
    moved = 0;
}).observe(document.querySelector("#dots"), {attributeFilter: ["aria-busy"]});
"""
TIME_THE_START = """
let [longest, last] = [0, performance.now()];
return new Promise((done) => setInterval(() => {
    [longest, last] = [Math.max(longest, performance.now() - last), performance.now()];
    if (document.querySelector("#sums table")) done([last / 1000, longest]);
}, 10));
"""


def measure(data: Path) -> Iterator[Row]:
    """Yield the server's own times, and then those in the browsers."""
    yield from _requests()
    yield from _browsers()


def _browsers() -> Iterator[Row]:
    """Yield the times from a move of the pointer until the page has the circuit's answer in it."""
    from browsing import Page, hosting, running_lab, start_chromium, start_firefox

    lab = running_lab([sys.executable, "-m", "perceptron_machine"])
    with tempfile.TemporaryDirectory() as folder, hosting(folder) as site, lab as server:
        make = [sys.executable, str(ROOT / "docs/make_site.py"), folder]
        subprocess.run(make, check=True, capture_output=True)
        size = sum(path.stat().st_size for path in Path(folder).rglob("*"))
        yield "the lab as a static site: MB", size / 1e6, "<=", 30
        for name, start in {"Chromium": start_chromium, "Firefox": start_firefox}.items():
            with start() as driver:
                Page(driver, site)
                seconds, stall = driver.execute_script(TIME_THE_START)
                local, static = _drag(driver, server), _drag(driver, site)
            yield f"  {name}: seconds to the site's first answer", seconds, "", None
            yield "    the page's longest stall meanwhile, ms", stall, "", None
            yield "    a drag on the server: median ms", local, "", None
            yield "    on the site", static, "", None
            yield "    the site's time over the server's", static / local, "<=", 5


def _drag(driver: Any, address: str) -> float:
    """Drag dot 1 across the line, in 20 moves a fifth of a second apart. Return the median ms."""
    from selenium.webdriver import ActionChains

    from lab_page import LabPage, link_to

    page = LabPage(driver, address + link_to("twelve-dots"))
    moves = ActionChains(driver, duration=0).click_and_hold(page.one("#handles button"))
    driver.execute_script(TIME_THE_ANSWERS)
    for _ in range(20):
        moves.move_by_offset(15, 0).pause(0.2)
    moves.release().perform()
    taken = driver.execute_script("return taken")
    assert len(taken) >= 18, "a browser may join a few moves into one, but no more"
    return statistics.median(taken)


def _requests() -> Iterator[Row]:
    """Yield the times from a request to the end of the server's first answer."""
    with Server(Lab(), 0) as server:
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
