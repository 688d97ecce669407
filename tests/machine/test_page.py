import json
import os
import re
from pathlib import Path

import numpy as np
import pytest

from perceptron_machine import Samples, compare, write_report
from perceptron_sim import tools
from perceptron_sim.engines.myhdl_engine import MyHDLCircuit

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
WRAPPING = {"weight_format": "Q3.0", "overflow": "wrap", "max_passes": 6}


def in_chromium(test):
    return pytest.mark.slow(pytest.mark.needs("chromium", "chromedriver")(test))


@pytest.fixture(scope="module")
def browser():
    if not (tools.find("chromium") and tools.find("chromedriver")):
        pytest.skip(tools.missing("chromium"))
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = tools.find("chromium")
    root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in FLAGS.split() + ["--no-sandbox"] * root:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(tools.find("chromedriver"))) as driver:
        yield driver


class Page:
    def __init__(self, driver, path, width=1280):
        self.driver, self.address = driver, Path(path).absolute().as_uri()
        size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        driver.get("about:blank")
        driver.get_log("browser"), driver.get_log("performance")
        driver.get(self.address)

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def text(self, selector):
        return " ".join(self.all(selector)[0].text.split())

    def slide(self, frames):
        self.driver.execute_script(
            """for (const slider of document.querySelectorAll("input"))
                for (const frame of arguments[0]) {
                    slider.value = frame;
                    slider.dispatchEvent(new Event("input"));
                }""",
            list(frames),
        )

    def figures(self):
        return {f.get_attribute("data-figure") for f in self.all("figure") if f.is_displayed()}

    def faults(self):
        """Whatever reached the console, and every request but for the page itself."""
        events = [json.loads(e["message"])["message"] for e in self.driver.get_log("performance")]
        sent = [e["params"] for e in events if e["method"] == "Network.requestWillBeSent"]
        addresses = {request["request"]["url"] for request in sent} - {self.address}
        outside = [address for address in addresses if not address.startswith("data:")]
        return [entry["message"] for entry in self.driver.get_log("browser")] + outside

    def wait(self, condition):
        from selenium.webdriver.support.wait import WebDriverWait

        WebDriverWait(self.driver, 30, 0.05).until(lambda _: condition())


def unit_pages(path):
    return json.loads(re.search('application/json">(.*)</script>', path.read_text())[1])


@in_chromium
@pytest.mark.parametrize("width", [1280, 360])
def test_the_demo_works_offline_and_fits_the_screen(perceptron, browser, width):
    assert perceptron("demo", "--report", "demo.html").status == 0
    page = Page(browser, "demo.html", width)
    page.slide(range(13))
    assert [heading.text[:5] for heading in page.all("article > header:first-child")] == [
        "SAME:"
    ] * 3
    assert page.figures() == {"plane", "angle", "mistakes", "along", "length", "cosine", "wave"}
    assert "2 w0 + w1 + w2 < 0" in page.text("#run-3 .proof")
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width
    assert page.faults() == []


@in_chromium
def test_the_check_for_faults_can_fail(browser, tmp_path):
    (tmp_path / "bad.html").write_text('<img src="gone.png"><script>missing()</script>')
    faults = " ".join(Page(browser, tmp_path / "bad.html").faults())
    assert "gone.png" in faults
    assert "missing is not defined" in faults


@in_chromium
def test_stepping_through_a_difference(browser, tmp_path):
    write_report(compare("four-dots", **WRAPPING), tmp_path / "r.html")
    page = Page(browser, tmp_path / "r.html")
    assert page.text("h1").endswith("pass 3, sample 2. Cause: overflow.")
    assert page.text("tr.first") == "3 2 -16 add (1, 0, -1) – first difference"
    page.all(".back")[0].click()
    assert "Pass 3, sample 1. Circuit (myhdl): score -1, add, overflow" in page.text(".status")
    assert [bits.text for bits in page.all(".bits")] == ["000", "110", "100"]
    page.slide([2])  # (1, 1, 3) and then (0, -1, 2), against the sample (1, 2, 1)
    assert "before: 42.4° after: 90.0°" in page.text("[data-figure=angle] svg")
    page.all(".play")[0].click()
    page.wait(lambda: int(page.all("input")[0].get_attribute("value")) > 2)
    page.all(".parting")[0].click()
    assert (page.text(".play"), "First difference" in page.text(".status")) == ("Play", True)
    assert page.faults() == []


@in_chromium
def test_a_drawing_saves_as_svg_and_png(browser, tmp_path):
    write_report(compare("or"), tmp_path / "r.html")
    page = Page(browser, tmp_path / "r.html")
    where = {"behavior": "allow", "downloadPath": str(tmp_path)}
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", where)
    for kind, start in ("svg", b"<svg"), ("png", b"\x89PNG"):
        button = page.all(f"[data-figure=plane] [data-save={kind}]")[0]
        browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", button)
        button.click()
        saved = tmp_path / f"plane.{kind}"
        page.wait(
            lambda saved=saved, start=start: saved.exists() and saved.read_bytes()[:4] == start
        )
    assert page.faults() == []


@in_chromium
@pytest.mark.parametrize("inputs", [1, 2, 3])
def test_users_text_stays_text(browser, tmp_path, inputs):
    attack = "</script><script>document.title='run'</script><img src=gone.png><!--"
    names = ("<script>", attack, "{{ 7 * 7 }}")[:inputs]
    x = np.array([[0, 0, 1], [2, 0, 1], [1, 2, 0]])[:, :inputs]
    samples = Samples(x, [0, 1, 2], (attack, "<script>", "c"), names, source="<script>.csv")
    write_report(compare(samples, engine="fixed", max_passes=9), tmp_path / "r.html")
    page = Page(browser, tmp_path / "r.html")
    assert (len(page.all("script")), page.all("img")) == (2, [])
    assert browser.title == "Perceptron: <script>.csv"
    drawn = "plane" if inputs < 3 else "weights"
    assert "<script>" in page.text(f"[data-figure={drawn}]")
    assert ({"scores", "weights"} <= page.figures()) == (inputs == 3) != ("plane" in page.figures())
    page.all("option")[1].click()
    assert "● <script>" in page.text("section")
    page.slide(range(5))
    assert page.faults() == []


@in_chromium
@pytest.mark.parametrize(("inputs", "classes", "least"), [(2, 2, 1_000_000), (70, 12, 20_000)])
def test_long_and_wide_runs_stay_under_5_mb(browser, tmp_path, inputs, classes, least):
    random = np.random.default_rng(0)
    x, targets = random.normal(size=(5_000, inputs)), random.integers(classes, size=5_000)
    samples = Samples(x, targets, tuple(map(str, range(classes))))
    result = compare(samples, engine="fixed", max_passes=450 if classes == 2 else 3)
    assert result.hardware.corrections > least
    write_report(result, tmp_path / "r.html")
    assert (tmp_path / "r.html").stat().st_size < 5_000_000
    page = Page(browser, tmp_path / "r.html")
    page.slide([0])
    assert "The run is long" in page.text(".status")
    assert page.faults() == []


def test_the_proofs_curves_keep_their_limits(tmp_path):
    write_report(compare("wrong-way", engine="fixed"), tmp_path / "r.html")
    proof = unit_pages(tmp_path / "r.html")[0]["proof"]
    along, length = np.array(proof["along"]), np.array(proof["length"])
    assert len(along) == 8
    assert (np.diff(along) >= proof["margin"] - 1e-4).all()
    assert (np.diff(length**2) <= proof["radius"] ** 2 + 1e-3).all()
    assert (along <= length).all()


@pytest.mark.parametrize("core", ["parallel", "pipelined", "serial"])
def test_the_waveform_is_read_from_a_simulated_core(tmp_path, core, monkeypatch):
    result = compare("four-dots", engine="fixed", core=core)
    clocks, tick = [], MyHDLCircuit.clock
    monkeypatch.setattr(MyHDLCircuit, "clock", lambda *given: clocks.append(1) or tick(*given))
    write_report(result, tmp_path / "r.html")
    wave = unit_pages(tmp_path / "r.html")[0]["wave"]
    signals = {signal["name"]: signal["values"] for signal in wave["signals"]}
    answered = signals["result_valid"].index(1)
    assert (signals["result_score"][answered], signals["result_corrected"][answered]) == ("6", 1)
    assert len(clocks) > wave["clocks"][-1]
    if core == "parallel":
        assert signals["w1"] == ["1", "1", "-1", "-1", "-1"]
