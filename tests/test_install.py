"""Installed from a wheel or from a git URL, the product works far from its checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from urllib.request import Request, urlopen

import pytest

from browsing import running_lab
from support import ROOT

PARTS = "pyproject.toml", "README.md", "perceptron_machine", "sim", "hdl", "software_model"
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
ALONE = ["--no-deps", "--no-build-isolation", "--no-index"]


def shipped(root):
    found = (path for path in root.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(root) for path in found}


@pytest.mark.slow
@pytest.mark.parametrize("way", ["wheel", pytest.param("git", marks=pytest.mark.needs("git"))])
def test_an_installed_copy(way, tmp_path):
    source, site, work = tmp_path / "source", tmp_path / "site", tmp_path / "work"
    source.mkdir(), work.mkdir()
    for part in PARTS:
        copy = shutil.copy if (ROOT / part).is_file() else shutil.copytree
        copy(ROOT / part, source / part)
    if way == "git":
        author = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
        for step in (["init"], ["add", "."], [*author, "commit", "-m", "All"]):
            subprocess.run(["git", *step], cwd=source, check=True, capture_output=True)
        package = f"git+{source.as_uri()}"
    else:
        subprocess.run([*PIP, "wheel", *ALONE, "-w", tmp_path, source], check=True)
        (package,) = tmp_path.glob("*.whl")
    subprocess.run([*PIP, "install", *ALONE, "--target", site, package], check=True)
    for folder in (source / "perceptron_machine", *source.glob("*/perceptron_*")):
        assert shipped(site / folder.name) == shipped(folder)
    shutil.rmtree(source)

    # Without `site`, the checkout's own path file is not read, and only the dependencies are seen.
    paths = os.pathsep.join([str(site), sysconfig.get_path("purelib")])
    (work / "sim.py").write_text("raise SystemExit('a user has a module of this name')")
    command = [sys.executable, "-S", site / "bin/perceptron"]
    far = {"cwd": work, "env": {"PYTHONPATH": paths, "PATH": "", "HOME": str(tmp_path)}}
    demo = [*command, "demo", "--report", "demo.html"]
    done = subprocess.run(demo, capture_output=True, text=True, **far)
    assert (done.returncode, done.stdout.count("SAME")) == (0, 3), done.stderr
    assert (work / "demo.html").stat().st_size > 10_000

    with running_lab(command, "four-dots", **far) as address:
        for script in "lab/main.js", "shared/plane.js":
            assert b"import" in urlopen(address + script).read()
        origin = {"Origin": address.rstrip("/")}
        dots = json.load(urlopen(Request(address + "setup", b"{}", origin)))["opening"]
        question = json.dumps(dots | {"quick": True}).encode()
        run = json.load(urlopen(Request(address + "run", question, origin)))
        assert run["sides"][0]["weights"][-1] == [-1, -4, 5]
