"""An exercise's sheets and keys, in Chromium."""

import pytest

from browsing import PHONE, Page, in_chromium
from perceptron_machine import exercise


@in_chromium
@pytest.mark.parametrize("name", ["all-sheets.html", "keys/all-keys.html"])
@pytest.mark.parametrize("inputs", [2, 6])
def test_a_page_fits_a_phone_and_prints_the_code_above_its_table(browser, tmp_path, name, inputs):
    (task,) = exercise(tmp_path, names=["A" * 60], inputs=inputs, seed=1).assignments
    page = Page(browser, tmp_path / name, PHONE)
    widths = "const e = document.querySelector(arguments[0]); return e.scrollWidth - e.clientWidth"
    assert browser.execute_script(widths, "html") == 0
    assert inputs > 2 or browser.execute_script(widths, ".scroll") == 0
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    try:  # a table's head is printed again on each page
        assert task.code in page.all(".work thead")[0].text
    finally:
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
