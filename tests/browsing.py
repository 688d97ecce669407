"""Drives a page in Chromium or Firefox, with the checks that every page must pass.

The fixtures `browser` and `firefox` start them.
"""

import json
import os
import signal
import subprocess
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from perceptron_machine.web.lab.files import TYPES
from perceptron_sim import tools
from support import ROOT

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
AXE = ROOT / "tests/web/node_modules/axe-core/axe.min.js"
DESKTOP, PHONE = 1280, 360


def in_chromium(test):
    """Mark a test as slow, and as needing Chromium."""
    return pytest.mark.slow(pytest.mark.needs("chromium", "chromedriver")(test))


def start_chromium():
    """Start a headless Chromium and return its driver, or skip the test if there is none."""
    if not (tools.find("chromium") and tools.find("chromedriver")):
        pytest.skip(tools.missing("chromium"))
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = tools.find("chromium")
    for flag in FLAGS.split():
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as root, Chromium starts in no other way
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(tools.find("chromedriver")))


def start_firefox():
    """Start a headless Firefox and return its driver, or skip the test if there is none."""
    for program in "firefox-esr", "geckodriver":
        if not tools.find(program):
            pytest.skip(tools.missing(program))
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = tools.find("firefox-esr"), True
    options.add_argument("--headless")
    driver = webdriver.Firefox(options, webdriver.FirefoxService(tools.find("geckodriver")))
    driver.errors = []
    driver.script.add_javascript_error_handler(lambda error: driver.errors.append(error.text))
    return driver


@contextmanager
def hosting(folder, asked=None):
    """Serve a folder as a plain web host that knows few file types would. Yield its address.

    Each path that is asked for is added to the list `asked`.
    """

    class Files(SimpleHTTPRequestHandler):
        def guess_type(self, path):
            return TYPES.get(Path(path).suffix, "application/octet-stream")

        def log_message(self, *_):
            if asked is not None:
                asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=folder)) as host:
        threading.Thread(target=host.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{host.server_port}/"
        host.shutdown()


@contextmanager
def running_lab(command, *arguments, **how):
    """Run `perceptron lab` and yield its address. It must then end quietly at Ctrl-C."""
    line = [*command, "lab", *arguments, "--port=0", "--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(line, text=True, preexec_fn=_heed_ctrl_c, **pipes, **how) as lab:
        try:
            yield lab.stdout.readline().split()[-1]
        finally:
            lab.send_signal(signal.SIGINT)
        assert (lab.communicate(timeout=30)[1], lab.returncode) == ("", 0)


def _heed_ctrl_c():
    """Let Ctrl-C stop this process. One that is started in the background would ignore it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


class Page:
    """A page that is open in the browser: a file, or a server that the test started."""

    def __init__(self, driver, place, width=DESKTOP, height=800, theme="light"):
        served = str(place).startswith("http://")
        self.driver, self.address = driver, place if served else Path(place).absolute().as_uri()
        self._own = f"http://{urlsplit(place).netloc}/" if served else self.address
        self.is_firefox = driver.name == "firefox"
        driver.get("about:blank")
        if self.is_firefox:  # it keeps the light theme
            size = {"width": width, "height": height}
            driver.browsing_context.set_viewport(driver.current_window_handle, size)
        else:
            size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
            driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
            self.use_theme(theme)
        self.faults()  # reading the logs empties them of the last page's entries
        driver.get(self.address)

    def use_theme(self, theme):
        features = [{"name": "prefers-color-scheme", "value": theme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def save_downloads_in(self, folder):
        if self.is_firefox:
            self.driver.browser.set_download_behavior(allowed=True, destination_folder=str(folder))
            return
        where = {"behavior": "allow", "downloadPath": str(folder)}
        self.driver.execute_cdp_cmd("Browser.setDownloadBehavior", where)

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def one(self, selector):
        return self.driver.find_element("css selector", selector)

    def text(self, selector):
        return " ".join(self.one(selector).text.split())

    def click(self, selector):
        target = self.one(selector)
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", target)
        target.click()

    def choose(self, selector, value):
        """Choose an option of a menu, by its value or else its text."""
        options = self.all(f"{selector} option")
        next(one for one in options if value in (one.get_attribute("value"), one.text)).click()

    def small_buttons(self):
        """Return the buttons and menus that are too small for a finger."""
        return self.driver.execute_script(
            """return [...document.querySelectorAll("button, select")]
                .filter((one) => one.checkVisibility() && one.offsetHeight < 36)
                .map((one) => one.outerHTML)"""
        )

    def assert_sound(self):
        """Check that the page has no faults, fits its width, and passes axe's checks."""
        assert (self.faults(), self.scrolls_sideways(), self.barriers()) == ([], False, [])

    def wait(self, condition):
        from selenium.webdriver.support.wait import WebDriverWait

        WebDriverWait(self.driver, 90, 0.05).until(lambda _: condition())

    def scrolls_sideways(self):
        return self.driver.execute_script(
            "return document.documentElement.scrollWidth > document.documentElement.clientWidth"
        )

    def faults(self):
        """Return the console's messages, and every request but to the page's own file or server."""
        if self.is_firefox:  # its driver tells only of the errors in scripts
            return [self.driver.errors.pop() for _ in self.driver.errors[:]]
        events = [json.loads(e["message"])["message"] for e in self.driver.get_log("performance")]
        sent = [e["params"] for e in events if e["method"] == "Network.requestWillBeSent"]
        addresses = {request["request"]["url"] for request in sent}
        outside = [a for a in addresses if not a.startswith((self._own, "data:", "blob:"))]
        return [entry["message"] for entry in self.driver.get_log("browser")] + outside

    def barriers(self):
        """Return what axe, the accessibility checker, finds wrong with the page as it stands."""
        if not AXE.exists():
            pytest.skip("axe-core is not installed. Run `npm install` in tests/web.")
        if not self.driver.execute_script("return 'axe' in window"):
            self.driver.execute_script(AXE.read_text(encoding="utf-8"))
        found = self.driver.execute_script(
            "return axe.run({resultTypes: ['violations'], preload: false}).then(r => r.violations)"
        )
        return [f"{rule['id']}: {node['html'][:200]}" for rule in found for node in rule["nodes"]]
