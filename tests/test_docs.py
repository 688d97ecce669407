"""Runs the examples in the README and the docs, each page in an empty folder, in order.

In a `console` block, each `$ ` line must exit 0, or as its `# exit N` says, and print the lines
shown after it, in order; `...` stands for any text. `python` blocks share a namespace, and `sh`
blocks are not run. A comment `<!-- needs: ... -->` names a page's outside programs.
"""

import os
import re
import runpy
import subprocess
import sysconfig

import pytest

from perceptron_machine.cli import COMMANDS, perceptron
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def commands(block):
    """Each command of a console block, with the lines that it should print."""
    lines = block.splitlines()
    while lines:
        command = lines.pop(0).removeprefix("$ ")
        while command.endswith("\\"):
            command += "\n" + lines.pop(0)
        if here := re.search(r"<<-?\s*['\"]?(\w+)", command):
            end = lines.index(here[1]) + 1
            command, lines = "\n".join([command, *lines[:end]]), lines[end:]
        shown = []
        while lines and not lines[0].startswith("$ "):
            shown.append(lines.pop(0))
        yield command, shown


def check_command(command, shown):
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    done = subprocess.run(
        ["bash", "-c", command],
        env=os.environ | {"PATH": path, "COLUMNS": "100"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )
    status = re.search(r"# exit (\d+)$", command, re.MULTILINE)
    assert done.returncode == (int(status[1]) if status else 0), f"$ {command}\n{done.stdout}"
    place = 0
    for line in filter(None, map(str.strip, shown)):
        pattern = ".*?".join(r"\s+".join(map(re.escape, p.split())) for p in line.split("..."))
        found = re.compile(pattern, re.DOTALL).search(done.stdout, place)
        assert found, f"$ {command}\nshould print: {line}\nbut printed:\n{done.stdout}"
        place = found.end()


def with_examples():
    for page in PAGES:
        text = page.read_text()
        needs = " ".join(re.findall(r"<!-- needs: (.*?) -->", text)).split()
        if BLOCK.search(text):
            yield pytest.param(page, id=page.stem, marks=pytest.mark.needs(*needs))


@pytest.mark.slow
@pytest.mark.parametrize("page", list(with_examples()))
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for number, (kind, block) in enumerate(BLOCK.findall(page.read_text())):
        if kind == "python":
            source = tmp_path / f"example{number}.py"  # MyHDL reads a block's source
            source.write_text(block)
            exec(compile(block, str(source), "exec"), names)
        else:
            for command, shown in commands(block):
                check_command(command, shown)


@pytest.mark.parametrize(
    ("command", "shown"), [("echo a b", ["b", "a"]), ("false", []), ("true  # exit 2", [])]
)
def test_a_wrong_example_fails(command, shown):
    with pytest.raises(AssertionError):
        check_command(command, shown)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else []
        slugs = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
        assert anchor in ["", *slugs], f"{file}#{anchor}"


def test_the_api_reference_is_what_the_docstrings_make():
    made = runpy.run_path(str(ROOT / "docs" / "make_api.py"))["page"]()
    assert (ROOT / "docs" / "api.md").read_text() == made, "Run: python docs/make_api.py"


def test_every_page_command_and_option_is_in_the_manual():
    readme, manual = PAGES[0].read_text(), "".join(page.read_text() for page in PAGES)
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
    absent = {
        option
        for name in COMMANDS
        for parameter in perceptron.get_command(None, name).params
        for option in (f"perceptron {name}", *parameter.opts)
        if option.startswith(("--", "perceptron")) and not re.search(rf"{option}\b(?!-)", manual)
    }
    assert absent == set()
