"""In the lab an action changes only what was meant, and nothing stale is shown as current."""

import sys

import pytest

from browsing import PHONE, running_lab
from lab_page import CONTROL, ENTER, ESCAPE, RIGHT, LabPage, link_to

pytestmark = pytest.mark.slow
NAMED = (
    "#dots=1,3,7,8,1;2,3,5,6,1;2,1,3,4,-1;3,1,1,2,-1&input=petal length&input=petal width"
    "&input=sepal length&input=sepal width&class=1&class=2"
)
HOLD_REPLIES = """
const send = window.fetch, held = new Promise((release) => (window.release = release));
window.fetch = (...request) => held.then(() => send(...request));
"""


def dot(number):
    return f"#handles button:nth-child({number})"


def formats(page):
    return page.value("[name=input_format]"), page.value("[name=weight_format]")


def test_a_typed_value_goes_to_its_own_dot(lab):
    page = lab(link_to("four-dots"))
    for other, typed in (2, "0.5"), (3, "1.5"):  # dot 2 has another x1 than dot 3's, or the same
        page.drag(dot(other - 1), 0, 0)
        page.press("#values input", CONTROL + "a" + CONTROL, typed)
        page.drag(dot(other), 0, 0)
        assert page.value("#values input") == "2"
    assert [text.split(": ")[1][:8] for text in page.dots()[:3]] == [
        "(0.5, 3)",
        "(1.5, 3)",
        "(2, 1), ",
    ]
    page.press("#values input", CONTROL + "a" + CONTROL, "far", ENTER)
    assert "Give a number" in page.text("#dot-message")
    page.drag(dot(4), 0, 0)
    assert (page.value("#values input"), page.text("#dot-message")) == ("3", "")


def test_the_keyboard_reaches_a_middle_dots_values(lab):
    page = lab(link_to("four-dots"))
    page.press(dot(2), ENTER)
    page.type("0.25", ENTER, ESCAPE, "r")
    assert page.dots()[1] == "Dot 2: (0.25, 3), class -1"


def test_the_plane_keeps_its_size_and_a_new_dot_lies_in_it(lab):
    page = lab(NAMED + "&at=3", width=1100)
    plane = page.one("#plane").rect
    assert [pen.text for pen in page.all("[data-pen]")] == ["2", "1"]
    page.drag(dot(1), 0, 0, clicks=2)
    assert page.one("#plane").rect == plane
    assert page.dots()[0].endswith("class 1") and len(page.dots()) == 4
    page.click(".first")
    for _ in range(3):
        page.click(".next")
    page.drag("#plane", 0, 0)
    assert page.dots()[4].endswith("3, 4), class 2")


def test_the_tour_gives_the_users_dots_back(lab):
    page = lab(NAMED + "&rate=0.5")
    own = page.dots()
    for button in "#start-tour", "#tour-next", ".play", "#tour-next":
        page.click(button)
    assert page.one(".play").get_attribute("aria-label") == "Play"
    page.driver.refresh()
    page.settle()
    page.click("#tour-close")
    assert (page.dots(), page.value("[name=rate]")) == (own, "0.5")


def test_settings_end_with_what_they_were_for(lab):
    page = lab(link_to("twelve-dots", input_format="Q4.0", init="1,0,0"))
    page.click("#units")
    assert formats(page) == ("", "") and page.verdicts()[0].startswith("Yes")
    page.fill("weight_format", "Q5.0")
    page.click("#units")
    assert (formats(page), page.value("[name=init]")) == (("Q4.0", ""), "1,0,0")
    page.click("#fix")
    assert all(formats(page))
    page.press(dot(1), RIGHT)
    assert formats(page) == ("", "") and page.verdicts()[1].startswith("Yes")
    page.choose("#example", "xor")
    page.press(dot(4), "r")  # which makes it OR, and that takes more passes than XOR's three
    assert page.verdicts()[0] == "Yes, after 9 corrections"


def test_what_is_awaited_is_marked_and_the_command_waits_for_it(lab):
    page = lab(link_to("four-dots", rate="fast"))
    page.click("#command")
    assert page.text("#rate-message") and page.text("#save-message")
    page.driver.execute_script(HOLD_REPLIES)
    page.one("[name=rate]").send_keys(CONTROL + "a" + CONTROL, "2", ENTER)
    assert [page.text(part) for part in ("#rate-message", "#save-message", ".reason")] == [""] * 3
    page.driver.execute_script("release()")
    page.settle()

    page.driver.execute_script(HOLD_REPLIES)
    page.one("[name=margin]").send_keys("3")
    page.one("#command").click()
    page.wait(lambda: page.one("#learning").value_of_css_property("opacity") == "0.35")
    page.driver.execute_script("release()")
    page.settle()
    assert page.text("#dialog pre") == "perceptron compare four-dots --rate 2 --margin 3"
    assert page.one("#learning").value_of_css_property("opacity") == "1"


def test_open_csv_lets_the_user_choose(lab, tmp_path):
    rows = "kind,name,width,height\nfir,Al,1,3\noak,Bo,2,1.5\nash,Cy,3,2.5\nfir,Di,,1\n"
    (tmp_path / "trees.csv").write_text(rows)
    page = lab(width=PHONE)
    page.press("#file", str(tmp_path / "trees.csv"))
    page.wait(page.one("#columns-dialog").is_displayed)
    assert "--" not in page.text("#columns-message") != ""
    page.assert_sound()
    page.choose("#label", "kind")
    page.choose("#positive", "fir")
    page.click("#open-chosen")
    assert "“Missing cells” drop" in page.text("#columns-message")
    page.choose("[name=missing]", "drop")
    page.click("#open-chosen")
    assert page.dots()[:2] == ["Dot 1: (1, 3), class fir", "Dot 2: (2, 1.5), class not fir"]
    page.click("#columns")
    page.choose("#positive", "oak")
    page.click("#open-chosen")
    assert page.dots()[1] == "Dot 2: (2, 1.5), class oak"


def test_the_mark_i_keeps_its_lessons_and_counts_only_those_given(lab):
    page = lab(link_to("or", tab="mark1"))
    untaught = page.text("#answer")
    page.click("#responses button:last-child")
    page.click("#trained")
    assert page.text("#lesson").startswith("1 lesson.") and page.text("#answer").endswith("Z")
    page.click("#trained")
    assert page.text("#answer")[:-1] == untaught[:-1]  # the clocks are the answer's alone

    page.driver.execute_script(HOLD_REPLIES)
    page.all("#pictures option")[1].click()
    assert not page.one("#responses").is_displayed()
    page.driver.execute_script("release()")
    page.settle()
    assert page.text("#lesson").startswith("Wrong?")
    page.click("[data-tab=dots]")
    page.choose("#example", "letters")
    assert page.text("#lesson").startswith("1 lesson.")

    ink = "0" * 100
    page = lab(link_to("or", tab="mark1", ink=ink) + f"&lesson=0,{ink}" * 29)
    page.click("#responses button")
    assert page.text("#lesson").startswith("30 lessons.") and "no more" in page.text("#lesson")
    assert not any(teach.is_enabled() for teach in page.all("#responses button"))


def test_a_files_dots_open_and_a_stopped_server_leaves_no_answer(any_browser, table):
    path = table("dose,age,outcome\n1,3,ill\n2,1,well\n")
    with running_lab([sys.executable, "-m", "perceptron_machine"], path) as address:
        page = LabPage(any_browser, address)
        page.wait(lambda: "#dots=1,3,-1;2,1,1&input=dose" in any_browser.current_url)
        page.click("[data-tab=mark1]")
    page.click("#responses button")
    assert "does not answer" in page.text("#mark1-message")
    assert page.text("#answer") == page.text("#lesson") == ""


def test_on_a_phone_nothing_covers_the_dots_and_the_answer_is_by_the_retina(lab):
    page = lab(width=PHONE, height=640)
    for _ in range(5):
        plane = page.one("#plane").rect
        assert page.one("#player").rect["y"] >= plane["y"] + plane["height"]
        page.click("#tour-next")
    page.click("[data-tab=mark1]")
    answer = page.one("#answer").rect
    assert page.text("#answer") and answer["y"] + answer["height"] <= 640
