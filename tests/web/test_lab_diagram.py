"""The lab's diagram of the circuit is true as it is drawn, and stepping shows every clock."""

import pytest

from lab_page import link_to

pytestmark = pytest.mark.slow

STEP_THROUGH = """
const seen = [];
for (let k = 0; k < arguments[0]; k++) {
    const columns = [...document.querySelectorAll("#diagram svg > g")].map((column) => ({
        ...Object.fromEntries([...column.querySelectorAll("[data-row]")]
            .map((row) => [row.dataset.row, row.textContent])),
        register: column.querySelector(".bits").textContent,
        marked: column.textContent.includes("overflow"),
    }));
    const boxes = [...document.querySelectorAll("#diagram text")]
        .map((words) => words.getBoundingClientRect());
    const overprints = boxes.some((a, i) => boxes.slice(0, i).some((b) =>
        a.left < b.right && b.left < a.right
        && Math.abs(a.top + a.bottom - b.top - b.bottom) < 16));
    const story = document.querySelector("#clock-story").textContent;
    const updates = !document.querySelector("#diagram").textContent.includes("no update");
    seen.push({columns, overprints, story, updates});
    document.querySelector(".next").click();
}
return seen;
"""


def whole(bits):
    """Return a row of bits as a whole number, in two's complement."""
    bits = bits.replace(".", "")
    return int(bits, 2) - (int(bits[0]) << len(bits))


def overflows_drawn(ticks, overflow):
    """Add up every column's rows, check its limit and its register, and count the overflows."""
    count = 0
    for before, after in zip(ticks[::2], ticks[1::2], strict=True):
        overflowed = False
        for rows, then in zip(before["columns"], after["columns"], strict=True):
            step = whole(rows["step"]) + int(rows.get("rounding", 0))
            total, half = whole(rows["sum"]), 1 << len(rows["register"]) - 1
            assert whole(rows["weight"]) == whole(rows["register"])
            assert total == whole(rows["weight"]) + (step if rows["sign"] == "+" else -step)
            limited = max(-half, min(total, half - 1))
            if overflow == "wrap":
                limited = (total + half) % (2 * half) - half
            assert whole(rows["limit"]) == limited
            taken = rows["limit"] if before["updates"] else rows["register"]
            assert whole(then["register"]) == whole(taken)
            assert rows["marked"] == (before["updates"] and limited != total)
            assert not then["marked"]
            overflowed |= rows["marked"]
        for tick in before, after:
            assert ("overflows" in tick["story"]) == overflowed and not tick["overprints"]
            assert not (overflowed and "the sums" in tick["story"])
        count += overflowed
    return count


@pytest.mark.parametrize(
    ("formats", "overflow"),
    [
        ({"input_format": "Q3.2", "weight_format": "Q1.3"}, "saturate"),
        ({"input_format": "Q3.2", "weight_format": "Q1.3"}, "wrap"),
        ({}, "saturate"),
    ],
)
def test_the_rows_add_up_as_they_are_drawn(lab, formats, overflow):
    settings = {"rate": 0.3, "overflow": overflow, "max_passes": 4, **formats}
    page = lab(link_to("twelve-dots", by="clock", at=0, **settings))
    ticks = page.driver.execute_script(STEP_THROUGH, 2 * 48)
    count = overflows_drawn(ticks, overflow)
    on_the_track = [
        int(one.get_attribute("data-overflows")) for one in page.all("[data-overflows]")
    ]
    assert on_the_track == ([count] if formats else []) and bool(count) == bool(formats)

    rounded = [rows for tick in ticks[::2] for rows in tick["columns"] if "rounding" in rows]
    del rounded[0]["rounding"]  # a diagram that leaves the carry out must fail
    with pytest.raises(AssertionError):
        overflows_drawn(ticks, overflow)


def test_by_clock_no_edge_is_skipped_and_back_goes_back(lab):
    page = lab(link_to("twelve-dots", input_format="Q4.1", by="clock"))
    for button, clock in [
        ("#go-there", "18, before"),
        (".next", "18, after"),
        ("#go-there", "18, before"),
        (".back", "17, after"),
        (".first", "1, before"),
        (".back", "1, before"),
    ]:
        page.click(button)
        assert page.text("#clock").startswith(f"clock {clock}"), button
    page.press("#slider", "\ue014" * 2)  # the right arrow
    page.click(".next")
    assert page.text("#clock").startswith("clock 2, after")
    page.click(".last")
    last = page.text("#clock")
    page.click(".next")
    assert page.text("#clock") == last and "after" in last
