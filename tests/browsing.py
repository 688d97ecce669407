"""A page in Chromium, and the checks that every page must pass. The fixture `browser` starts it."""

import json
import os
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from perceptron_sim import tools
from support import ROOT

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
AXE = ROOT / "node_modules/axe-core/axe.min.js"
DESKTOP, PHONE = 1280, 360


def in_chromium(test):
    return pytest.mark.slow(pytest.mark.needs("chromium", "chromedriver")(test))


def start_chromium():
    if not (tools.find("chromium") and tools.find("chromedriver")):
        pytest.skip(tools.missing("chromium"))
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = tools.find("chromium")
    root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in FLAGS.split() + ["--no-sandbox"] * root:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(tools.find("chromedriver")))


class Page:
    """A file, or the address of a server that the test started."""

    def __init__(self, driver, place, width=DESKTOP, height=800, theme="light"):
        served = str(place).startswith("http://")
        self.driver, self.address = driver, place if served else Path(place).absolute().as_uri()
        self._own = f"http://{urlsplit(place).netloc}/" if served else self.address
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.use_theme(theme)
        driver.get("about:blank")
        driver.get_log("browser"), driver.get_log("performance")
        driver.get(self.address)

    def use_theme(self, theme):
        features = [{"name": "prefers-color-scheme", "value": theme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def save_downloads_in(self, folder):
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

    def wait(self, condition):
        from selenium.webdriver.support.wait import WebDriverWait

        WebDriverWait(self.driver, 30, 0.05).until(lambda _: condition())

    def scrolls_sideways(self):
        return self.driver.execute_script(
            "return document.documentElement.scrollWidth > document.documentElement.clientWidth"
        )

    def faults(self):
        """Whatever reached the console, and every request but to the page's own file or server."""
        events = [json.loads(e["message"])["message"] for e in self.driver.get_log("performance")]
        sent = [e["params"] for e in events if e["method"] == "Network.requestWillBeSent"]
        addresses = {request["request"]["url"] for request in sent}
        outside = [a for a in addresses if not a.startswith((self._own, "data:", "blob:"))]
        return [entry["message"] for entry in self.driver.get_log("browser")] + outside

    def barriers(self):
        """What axe, the accessibility checker, finds wrong with the page as it now stands."""
        if not AXE.exists():
            pytest.skip("axe-core is not installed. Run `npm install` in the project's folder.")
        if not self.driver.execute_script("return 'axe' in window"):
            self.driver.execute_script(AXE.read_text(encoding="utf-8"))
        found = self.driver.execute_script(
            "return axe.run({resultTypes: ['violations'], preload: false}).then(r => r.violations)"
        )
        return [f"{rule['id']}: {node['html'][:200]}" for rule in found for node in rule["nodes"]]
