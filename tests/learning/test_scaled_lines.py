"""With `scale`, lines and axes are in the file's own units, and scaled weights are called so."""

import re
from pathlib import Path

import numpy as np
import pytest

import perceptron_machine as pm
from browsing import Page

X = np.array([[2019, 3000], [2020, 3900], [2021, 3200], [2022, 5200], [2023, 4400], [2024, 5900]])
Y = np.array([-1, 1, -1, 1, -1, 1])


def write(table, x=X):
    rows = [f"{year},{mass},{y}\n" for (year, mass), y in zip(x, Y, strict=True)]
    return table("year,mass,kind\n" + "".join(rows))


def sides(text, x=X):
    """The side of each row, for each line in the text that names the columns."""
    text = text.replace("−", "-").replace("·", " ")
    lines = re.findall(r"(-?[\d.e+]+) ([-+] \S+) year ([-+] \S+) mass = 0", text)
    weights = np.array([[float(term.replace(" ", "")) for term in line] for line in lines])
    assert len(weights)
    return np.sign(weights[:, :1] + weights[:, 1:] @ x.T)


@pytest.mark.parametrize("shift", [0, 1_700_000_000])
@pytest.mark.parametrize("scale", ["standard", "minmax"])
@pytest.mark.parametrize("command", ["run", "compare", "analyze"])
def test_a_printed_line_parts_the_files_rows(perceptron, table, command, scale, shift):
    x = X + np.array([shift, 0])
    printed = perceptron(command, write(table, x), "--scale", scale).out
    assert (sides(printed, x) == Y).all()
    assert "scaled weights" in printed
    assert not re.search(r"(?<!scaled) weights \(", printed)


def test_a_line_of_ones_own_is_in_the_files_units(table):
    line = [400 * 2019 - 3300, -400, 1]
    assert (np.sign(line[0] + X @ line[1:]) == Y).all()
    assert pm.analyze(write(table), scale="standard", line=line).margin > 0


@pytest.mark.parametrize("make", [pm.run, pm.analyze])
def test_a_figures_ticks_are_the_files_values(table, make):
    result = make(write(table), scale="standard")
    axes = pm.plot(result).axes[0]
    drawn = np.vstack([dots.get_offsets() for dots in axes.collections[:2]])
    for j, axis in enumerate([axes.xaxis, axes.yaxis]):
        values = [float(label.get_text()) for label in axis.get_ticklabels()]
        read_off = np.polyval(np.polyfit(axis.get_ticklocs(), values, 1), drawn[:, j])
        assert np.allclose(np.sort(read_off), np.sort(X[:, j]))
    if make is pm.run:
        assert (sides(axes.get_title()) == Y).all()


@pytest.mark.slow
@pytest.mark.needs("chromium", "chromedriver")
def test_the_report_has_the_files_units(table, browser):
    result = pm.compare(write(table), scale="standard", engine="fixed")
    pm.write_report(result, "r.html")
    assert (sides(Path("r.html").read_text()) == Y).all()
    page = Page(browser, "r.html")
    browser.execute_script(
        """const slider = document.querySelector("input");
        slider.value = slider.max;
        slider.dispatchEvent(new Event("input"));"""
    )
    assert (sides(page.text(".working")) == Y).all()
    assert {"2020", "5000"} <= set(page.text("[data-figure=samples] svg").split())
    page.assert_sound()
