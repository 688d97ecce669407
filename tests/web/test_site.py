"""The static site's files, and how it starts. Its real work is tested in test_lab_page.py."""

import shutil
import subprocess
import sys
import zipfile

import pytest

from browsing import Page, hosting
from support import ROOT

pytestmark = pytest.mark.slow

WATCH_THE_START = """
const shown = new Set();
return new Promise((done) => setInterval(() => {
    shown.add(document.querySelector("#loading progress").value);
    if (document.querySelector("#loading").hidden) done([...shown]);
}, 10));
"""


def test_it_is_under_30_mb_and_names_no_local_path(site):
    assert sum(path.stat().st_size for path in site.rglob("*")) < 30_000_000
    with zipfile.ZipFile(site / "python/packages.zip") as packages:
        contents = b"".join(map(packages.read, packages.namelist()))
    assert str(ROOT).encode() not in contents and sys.prefix.encode() not in contents


def test_it_shows_its_progress_and_asks_only_its_own_host(any_browser, site):
    asked = []
    with hosting(site.parent, asked) as address:
        page = Page(any_browser, address + "lab/")
        shares = any_browser.execute_script(WATCH_THE_START)
        assert len(shares) > 1 and shares == sorted(shares)
        page.wait(lambda: "Yes, after 7 corrections" in page.text("#learning"))
    assert all((site.parent / path.lstrip("/")).exists() for path in asked)
    assert len(asked) == len(set(asked)) and page.faults() == []


def test_a_missing_file_is_named(any_browser, site, tmp_path):
    shutil.copytree(site, tmp_path / "lab", ignore=shutil.ignore_patterns("*.wasm"))
    with hosting(tmp_path) as address:
        page = Page(any_browser, address + "lab/")
        page.wait(lambda: "lacks its file python/pyodide.asm.wasm" in page.text("#loading"))


def test_a_teachers_own_page_is_not_replaced(site, tmp_path):
    (tmp_path / "index.html").write_text("My class")
    command = [sys.executable, ROOT / "docs/make_site.py", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and "--force" in done.stderr and "Traceback" not in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["My class"]
