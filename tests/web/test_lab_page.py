"""The lab, used as a student would: on the server and as a static site, in Chromium and Firefox."""

import json
import zipfile
from pathlib import Path

import pytest

from browsing import DESKTOP, PHONE
from lab_page import CONTROL, DELETE, ENTER, RIGHT, UP
from perceptron_machine.web.lab.service import Lab

pytestmark = pytest.mark.slow
at_both_widths = pytest.mark.parametrize("width", [DESKTOP, PHONE])
by_mouse_and_touch = pytest.mark.parametrize(
    ("width", "by"), [(DESKTOP, "mouse"), (PHONE, "touch")]
)


@pytest.mark.parametrize(("width", "theme"), [(DESKTOP, "light"), (PHONE, "dark")])
def test_the_tour(any_lab, width, theme):
    page = any_lab(width=width, theme=theme)
    assert page.verdicts() == ("Yes, after 7 corrections", "Yes, the same 7 corrections")
    assert "1·1 + 1·2 + 3·1 = 6" in page.text("#sums")
    assert width == DESKTOP or page.small_buttons() == []
    page.assert_sound()
    page.click("#tour-next")
    assert "(0, 3, −2) + (1, 1, 2)" in page.text("#sums")
    page.click("#tour-next")
    assert "Margin 0.745 and radius 3.74 give a bound of 25" in page.text("#learning")
    assert "margin radius" in page.text("#key")

    page.click("#tour-next")
    assert page.verdicts() == ("No, it goes round in a cycle", "Yes, the same 12 corrections")
    page.click("#units")
    assert page.verdicts()[0].startswith("Yes") and "positive side" in page.text("#key")
    page.assert_sound()

    page.click("#tour-next")
    assert page.verdicts()[1] == "No, they part at pass 2, dot 6 (class -1)"
    assert page.all("[data-held]") and page.all("#sums .parted")
    page.assert_sound()
    page.click("#fix")
    assert page.verdicts() == ("Yes, after 15 corrections", "Yes, the same 15 corrections")
    assert page.one("[name=input_format]").get_attribute("value") == "Q4.2"


def test_a_desktop_shows_it_all_on_one_screen(any_lab):
    page = any_lab(width=1366, height=768)
    for part in "#plane", "#player", "#learning", "#agreement", "#sums", "#clock-story":
        box = page.one(part).rect
        assert box["height"] > 0 and box["y"] + box["height"] <= 768, part


@by_mouse_and_touch
def test_dots_are_dragged_added_relabelled_and_deleted(any_lab, width, by):
    page = any_lab(width=width)
    first = page.dots()
    page.drag("#handles button", 0, 40, by)
    assert page.dots()[0].startswith("Dot 1: (1, 2.") and page.dots()[1:] == first[1:]
    assert page.text("#equation") != "−1 − 4·x1 + 5·x2 = 0"
    page.drag("#plane", 0, 0, by, start=(-60, 20))
    assert page.dots()[4].endswith("class 1")
    page.click("#relabel")
    assert page.dots()[4].endswith("class -1")
    page.click("#delete")
    assert len(page.dots()) == 4
    for _ in range(4):
        page.click(".undo")
    assert (page.dots(), page.verdicts()[0]) == (first, "Yes, after 7 corrections")
    page.assert_sound()


def test_the_keyboard_does_the_same(any_lab):
    page = any_lab()
    page.press("#handles button", RIGHT, UP)
    assert page.dots()[0] == "Dot 1: (1.125, 3.125), class 1"
    page.press(":focus", "r")
    assert page.dots()[0].endswith("class -1")
    page.press(":focus", DELETE)
    page.press("#add", ENTER)
    assert page.dots()[0] == "Dot 1: (2, 3), class 1" and len(page.dots()) == 4
    page.press(":focus", CONTROL + "z")
    assert (len(page.dots()), page.faults()) == (3, [])


@at_both_widths
def test_stepping_by_sample_correction_and_clock(any_lab, width):
    page = any_lab(width=width)
    page.click(".next")
    assert page.text("#step-title").startswith("Pass 1, dot 4") and not page.all("[data-lit]")
    page.choose("#by", "correction")
    page.click(".next")
    assert page.text("#step-title").startswith("Pass 2, dot 3")
    page.choose("#by", "clock")
    assert page.registers() == ["00000000", "11111111", "00000010"]
    assert len(page.all("[data-lit]")) == 3
    page.click(".next")
    assert page.registers() == ["11111111", "11111101", "00000001"]
    page.click(".play")
    page.wait(lambda: not page.text("#step-title").startswith("Pass 2, dot 3"))
    page.click(".last")
    assert (page.text("#equation"), page.faults()) == ("−1 − 4·x1 + 5·x2 = 0", [])


def test_the_address_holds_the_state(any_lab):
    page = any_lab()
    page.choose("#example", "twelve-dots")
    page.fill("rate", "0.5")
    page.click(".first")
    page.click(".next")
    page.wait(lambda: "at=1&" in page.driver.current_url + "&")
    shown, link = page.text("#inspector"), "#" + page.driver.current_url.partition("#")[2]
    page.driver.refresh()
    page.settle()
    assert page.text("#inspector") == shown
    page.driver.back()
    page.settle()
    assert (page.one("[name=rate]").get_attribute("value"), len(page.dots())) == ("", 12)
    assert any_lab(link).text("#inspector") == shown
    assert "cannot be read" in any_lab(link[:20]).text("#data-message")


def test_a_stored_link_opens_as_it_was_made(any_lab):
    dots = "#dots=1,3,0,1;2,3,5,1;2,1,1,-1&input=a&input=b&input=c&class=no&class=yes"
    page = any_lab(f"{dots}&rate=0.5&axes=2,0&by=clock&at=3&tick=1&tour=2")
    assert page.dots()[1] == "Dot 2: (2, 3, 5), class yes"
    chosen = [one.get_attribute("value") for one in page.all("[name=rate], #axes select, #by")]
    assert (chosen, page.text("#tour-place")) == (["0.5", "c", "a", "clock"], "2 of 5")
    assert page.text("#clock") == "clock 3, after its rising edge"
    page = any_lab(f"{dots}&units=on&at=end")
    assert "association unit" in page.text("#equation")
    ink = "f" * 10 + "0" * 90
    page = any_lab(f"{dots}&tab=mark1&trained=no&ink={ink}&lesson=1,{ink}")
    assert page.text("#answer").endswith("C") and page.text("#lesson").startswith("1 lesson.")
    assert "every weight at 0" in page.text("#training")


@at_both_widths
def test_bad_input_is_told_beside_its_field_and_the_dots_stay(any_lab, width, tmp_path):
    page = any_lab(width=width)
    first = page.dots()
    page.fill("weight_format", "eight")
    assert "eight" in page.text("#weight_format-message")
    assert page.one("[name=weight_format]").get_attribute("aria-invalid") == "true"
    page.assert_sound()
    (tmp_path / "bad.csv").write_text("1,2,a\n3,b\n")
    page.press("#file", str(tmp_path / "bad.csv"))
    page.wait(lambda: "bad.csv" in page.text("#data-message"))
    assert page.dots() == first


def test_a_csv_in_and_the_files_out(any_lab, perceptron, tmp_path):
    name = "<img src=gone.png>"
    (tmp_path / "mine.csv").write_text(f"{name},b,c,kind\n1,2,0,up\n0.5,-1,1,down\n2,2,1,up\n")
    page = any_lab()
    page.press("#file", str(tmp_path / "mine.csv"))
    page.wait(lambda: len(page.dots()) == 3)
    page.fill("margin", "2")
    assert name in page.text("#equation") and page.all("img") == []

    page.save_downloads_in(tmp_path)
    files = {"csv": "dots.csv", "trace": "trace.csv", "verilog": "perceptron.zip"}
    for kind, file in (files | {"report": "report.html"}).items():
        page.click(f"[data-save={kind}]")
        page.wait(lambda f=tmp_path / file: f.exists() and f.stat().st_size)
    perceptron("export", "dots.csv", "--margin=2", "--out=hdl")
    exported = zipfile.ZipFile("perceptron.zip").read("perceptron/perceptron.v").decode()
    assert exported == Path("hdl/perceptron.v").read_text()
    perceptron("run", "dots.csv", "--margin=2", "--engine=myhdl", "--trace=made.csv")
    assert Path("trace.csv").read_text() == Path("made.csv").read_text()
    page.click("#command")
    assert page.text("#dialog pre") == "perceptron compare dots.csv --margin 2"
    page.assert_sound()
    made = perceptron(*page.text("#dialog pre").split()[1:], "--json").json["hardware"]
    page.click("#dialog-close")
    assert page.verdicts()[0] == f"Yes, after {made['corrections']} corrections"


@by_mouse_and_touch
def test_drawing_for_the_mark_i_and_correcting_it(any_lab, width, by):
    page = any_lab(width=width)
    page.click("[data-tab=mark1]")
    page.wait(lambda: page.text("#answer").endswith("A"))
    page.click("#wipe")
    dark = page.units_on()
    reach = int(page.one("#retina").rect["width"] * 0.3)
    page.drag("#retina", 0, 2 * reach, by, start=(-reach * 2 // 3, -reach))
    page.drag("#retina", reach * 3 // 2, 0, by, start=(-reach * 2 // 3, reach))
    assert page.text("#answer").endswith("L") and page.units_on() > dark
    for _ in range(3):
        page.click("#responses button:last-child")
    assert page.text("#answer").endswith("Z") and page.text("#lesson").startswith("3 lessons")
    page.assert_sound()
    page.click("#forget")
    assert page.text("#answer").endswith("L")


def test_the_replies_are_those_of_this_python(any_lab):
    """Every number of a run is the same wherever the lab's Python runs, the Mark I's too."""
    page, lab = any_lab(), Lab()
    examples = json.loads(lab.ask("setup", b"{}"))["examples"]
    twelve, ink = {"data": examples["twelve-dots"]["data"]}, "0ff00" * 20
    for topic, question in [
        ("run", twelve | {"options": {"rate": "0.3", "order": "shuffle", "init": "random"}}),
        ("run", twelve | {"options": {"weight_format": "Q3.1", "overflow": "wrap"}}),
        ("run", twelve | {"options": {"input_format": "Q16.16", "weight_format": "Q32.32"}}),
        ("run", twelve | {"units": True}),
        ("run", {"data": examples["movies"]["data"]}),
        ("run", {"data": examples["parity"]["data"], "units": True}),
        *(
            ("mark1", {"pictures": name, "trained": True, "ink": ink, "lessons": [lesson]})
            for name in ("letters", "shapes")
            for lesson in [{"ink": ink, "target": 1}]
        ),
    ]:
        wanted = {"working": True}
        while "working" in wanted:
            wanted = json.loads(lab.ask(topic, json.dumps(question).encode()))
        found = page.ask(topic, question)
        assert "problem" not in wanted
        if best := wanted.pop("best", None):  # the libraries' linear algebra differs in last bits
            assert found["best"]["line"] == pytest.approx(best["line"], abs=1e-9)
        assert {name: found[name] for name in wanted} == wanted
