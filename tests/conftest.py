import json
import os
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from browsing import start_chromium, start_firefox
from perceptron_machine.cli import main
from perceptron_sim import tools
from perceptron_sim.tools.install import INSTALL, system_package
from support import PUBLIC_DATA

# Only tests run these programs. A test that lacks one is skipped with its install command.
INSTALL |= {
    "iceunpack": INSTALL["icepack"],
    "icebox_vlog": system_package("fpga-icestorm"),
    "git": system_package("git", "xcode-select --install", "git"),
    "fusesoc": "`pip install fusesoc`",
    "chromium": system_package("chromium"),
    "chromedriver": system_package("chromium-driver"),
    "firefox-esr": system_package("firefox-esr"),
    "geckodriver": "`micromamba install -c conda-forge geckodriver`",
    "npm": system_package("npm"),
}

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--exhaustive",
        metavar="K/N",
        default="1/1" if os.environ.get("PERCEPTRON_EXHAUSTIVE") else None,
        help="Also run the Kth of N equal shares of the exhaustive tests; 1/1 is all of them.",
    )


def pytest_collection_modifyitems(config, items):
    left_out = {item for item in items if item.get_closest_marker("exhaustive")}
    if share := config.getoption("exhaustive"):
        number, shares = map(int, share.split("/"))
        left_out -= set([item for item in items if item in left_out][number - 1 :: shares])
    if not PUBLIC_DATA.is_dir():
        left_out |= {item for item in items if item.get_closest_marker("public_data")}
    config.hook.pytest_deselected(items=list(left_out))
    items[:] = [item for item in items if item not in left_out]


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        for program in marker.args:
            if not tools.find(program):
                pytest.skip(tools.missing(program))
            if program == "yosys":
                warm_up_yosys()


@cache
def warm_up_yosys():
    """YoWASP's compiles itself on first use, which workers had better not do side by side."""
    tools.cached("warm", [tools.identity("yosys")], partial(tools.run, "yosys", ["-V"]))


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("PERCEPTRON_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def browser():
    with start_chromium() as driver:
        yield driver


@pytest.fixture(scope="session")
def firefox():
    with start_firefox() as driver:
        yield driver


@dataclass
class Printed:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def perceptron(capsys, tmp_path, monkeypatch):
    """Runs the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Printed(stopped.value.code, *capsys.readouterr())

    return call


@pytest.fixture
def table(tmp_path, monkeypatch):
    """Writes text to t.csv in an empty working folder, and returns that name."""
    monkeypatch.chdir(tmp_path)

    def write(text):
        Path("t.csv").write_text(text)
        return "t.csv"

    return write
