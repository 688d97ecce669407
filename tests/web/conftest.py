"""The places where the lab runs, and the browsers that open it."""

import subprocess
import sys

import pytest

from browsing import hosting, running_lab
from lab_page import LabPage
from perceptron_sim import tools
from support import ROOT


@pytest.fixture(scope="session")
def server_address():
    with running_lab([sys.executable, "-m", "perceptron_machine"]) as address:
        yield address


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The folder of a static site, two levels down in that of its host."""
    if not tools.find("npm"):
        pytest.skip(tools.missing("npm"))
    folder = tmp_path_factory.mktemp("host") / "my class" / "lab"
    subprocess.run([sys.executable, ROOT / "docs/make_site.py", folder], check=True)
    return folder


@pytest.fixture(scope="session")
def site_address(site):
    with hosting(site.parents[1]) as address:
        yield address + "my%20class/lab/"


@pytest.fixture(params=["browser", "firefox"], ids=["chromium", "firefox"])
def any_browser(request):
    return request.getfixturevalue(request.param)


def opener(driver, address):
    return lambda link="", **screen: LabPage(driver, address + link, **screen)


@pytest.fixture
def lab(any_browser, server_address):
    """Opens the server's lab in each browser, at a link's part from its # on."""
    return opener(any_browser, server_address)


@pytest.fixture(params=["server", "site"])
def any_lab(request, any_browser):
    """Opens the server's lab, and the static site's, in each browser."""
    return opener(any_browser, request.getfixturevalue(f"{request.param}_address"))
