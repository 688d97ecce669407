"""The report, the Mark I's page and a page of feedback, in Chromium."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from browsing import DESKTOP, PHONE, Page
from perceptron_machine import Samples, compare, grade, mark1, write_mark1_report, write_report

pytestmark = [pytest.mark.slow, pytest.mark.needs("chromium", "chromedriver")]
on_both_screens = pytest.mark.parametrize(("width", "theme"), [(DESKTOP, "light"), (PHONE, "dark")])
WRAPPING = {"weight_format": "Q3.0", "overflow": "wrap", "max_passes": 6}


class Report(Page):
    def slide(self, frames):
        self.driver.execute_script(
            """for (const slider of document.querySelectorAll("input"))
                for (const frame of arguments[0]) {
                    slider.value = frame;
                    slider.dispatchEvent(new Event("input"));
                    slider.dispatchEvent(new Event("change"));
                }""",
            list(frames),
        )

    def figures(self):
        return {f.get_attribute("data-figure") for f in self.all("figure") if f.is_displayed()}


@pytest.fixture
def report(browser, tmp_path):
    def opened(result, *screen, **more):
        write_report(result, tmp_path / "r.html")
        return Report(browser, tmp_path / "r.html", *screen, **more)

    return opened


def three_classes(count=30):
    random = np.random.default_rng(0)
    targets = np.arange(count) % 3
    x = (4 * np.eye(3)[targets] + random.normal(size=(count, 3))).round(1)
    return compare(Samples(x, targets, ("a", "b", "c")), engine="fixed", max_passes=5)


@on_both_screens
def test_the_demo_works_offline_and_keeps_its_verdicts_apart(perceptron, browser, width, theme):
    assert perceptron("demo", "--report", "demo.html").status == 0
    page = Report(browser, "demo.html", width, theme=theme)
    assert page.text("#run-2 .status") == "Correction 1 of 7: pass 1, sample 1"
    page.slide(range(13))
    answers = [headline.text.partition(",")[0] for headline in page.all(".verdict .headline")]
    assert answers == ["Yes"] * 4 + ["No", "Yes"]
    assert page.all("#run-3 .verdict.good") == []
    assert page.figures() == {"samples", "angle", "passes", "along", "length", "cosine", "wave"}
    assert "2 w0 + w1 + w2 < 0" in page.text("#run-3 .proof")
    page.assert_sound()


@on_both_screens
def test_stepping_through_a_difference(report, width, theme):
    page = report(compare("four-dots", **WRAPPING), width, theme=theme)
    assert "they part at pass 3, sample 2 (class 1) Cause: overflow." in page.text(
        ".verdict + .verdict"
    )
    page.click(".parting")
    assert "score −16: add → (1, 0, −1)" in page.text("tr[aria-current]")
    assert "(first difference)" in page.text("tr[aria-current]")
    page.click(".back")
    assert "overflows Q3.0, and wraps to (0, −2, −4)" in page.text(".working")
    assert [bits.text for bits in page.all(".bits")] == ["000", "110", "100"]
    page.slide([2])  # (1, 1, 3) and then (0, -1, 2), against the sample (1, 2, 1)
    assert "w before: 42.4° w after: 90.0°" in page.text("[data-figure=angle]")
    page.click(".play")
    page.wait(lambda: int(page.one("input").get_attribute("value")) > 2)
    page.click(".parting")
    assert page.one(".play").get_attribute("aria-label") == "Play"
    page.assert_sound()


def test_a_phone_hides_nothing_and_its_controls_stay_in_reach(report):
    page = report(compare("twelve-dots", input_format="Q4.12", weight_format="Q20.12"), PHONE)
    for part in page.all(".bits span:last-child, .traces td"):
        assert part.rect["x"] + part.rect["width"] <= PHONE
    assert page.small_buttons() == []
    page.click(".traces tr:last-child button")
    top = page.driver.execute_script(
        "return arguments[0].getBoundingClientRect().top", page.one(".controls")
    )
    assert 0 <= top < 50


def test_the_class_menu_governs_every_part_and_back_restores_it(report, browser):
    page = report(three_classes())
    assert len(page.all(".lines dd")) == 6
    first_wave = page.text("[data-figure=wave]")
    page.choose("select", "c against the rest")
    page.click(".next")
    assert "for class c" in page.text("[data-figure=wave]") != first_wave
    shown = page.text("article")
    browser.get("about:blank")
    browser.back()
    assert page.text("article") == shown
    assert (page.one("select").get_attribute("value")[0], page.text(".status")[:12]) == (
        "c",
        "Correction 2",
    )
    assert page.one("input").get_attribute("value") == "2"


def test_the_samples_are_drawn_where_the_circuit_holds_them(report):
    page = report(compare("twelve-dots", input_format="Q4.1"))
    moved = [cross.get_attribute("data-held") for cross in page.all(".drawing > svg [data-held]")]
    assert moved == ["5", "6", "9", "10", "12"]


def test_a_sample_is_read_with_the_keyboard(report):
    page = report(compare("four-dots"))
    page.one("[data-figure=samples] .drawing > svg").send_keys("\ue014" * 2)  # the right arrow
    assert page.text(".tip").startswith("Sample 2, class 1 (2, 3) Circuit (myhdl) now scores it 12")


def test_the_scores_of_many_samples_include_the_corrected_one(report):
    page = report(three_classes(900))
    for frame in range(1, 9):
        page.slide([frame])
        sample = page.text(".status").split()[-1]
        assert page.one("[data-current]").get_attribute("data-current") == sample


def test_printed_it_keeps_the_places_and_the_remedy(report, browser):
    page = report(compare("twelve-dots", input_format="Q4.1"))
    remedy, place = page.one("details pre"), page.one(".traces button")
    is_shown = "return arguments[0].checkVisibility()"
    assert not browser.execute_script(is_shown, remedy)
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    assert browser.execute_script(is_shown, remedy) and place.text == "1, 1"


def test_the_focus_moves_along_the_bar_and_the_page_stays(report, browser):
    page = report(compare("four-dots"))
    browser.execute_script("scrollTo(0, 1200); document.querySelector('.first').focus()")
    for _ in range(5):
        browser.switch_to.active_element.send_keys("\ue004")  # Tab
    assert browser.switch_to.active_element == page.one("input")
    assert browser.execute_script("return scrollY") == 1200


def test_terms_keep_their_order_beside_names_from_the_right(report, browser):
    x = np.array([[1, 3], [2, 3], [2, 1], [3, 1]])
    page = report(compare(Samples(x, [1, 1, 0, 0], ("לא", "כן"), ("גיל האם", "الوزن"))))
    page.slide([7])
    for part in page.one(".lines dd"), page.one(".working tr:nth-child(7) td"):
        places = browser.execute_script(
            """const words = arguments[0].firstChild, range = new Range();
            return ["4", "5", "="].map((sign) => {
                range.setStart(words, words.data.indexOf(sign));
                range.setEnd(words, words.data.indexOf(sign) + 1);
                return range.getBoundingClientRect().x;
            })""",
            part,
        )
        assert places == sorted(places)


@pytest.mark.parametrize(
    ("inputs", "words"), [(4, "w4"), (14, "first 12 of 15"), (20, "first 4 of 21")]
)
def test_the_waveform_has_every_weight_or_says_so(report, inputs, words):
    page = report(compare(Samples(np.eye(inputs)[:2], [0, 1], ("a", "b")), engine="fixed"))
    assert words in page.text("[data-figure=wave]")


def test_saved_drawings_have_a_title_and_names_of_their_own(report, tmp_path):
    page = report(compare("or"))
    page.save_downloads_in(tmp_path)
    for frame, kind, start in (1, "svg", b"<svg"), (2, "svg", b"<svg"), (2, "png", b"\x89PNG"):
        page.slide([frame])
        page.click(f"[data-figure=samples] [value={kind}]")
        pattern = f"or-correction-{frame}-*-samples.{kind}"
        page.wait(lambda p=pattern, s=start: any(f.read_bytes()[:4] == s for f in tmp_path.glob(p)))
    drawn = next(tmp_path.glob("or-correction-2-*.svg")).read_text()
    assert ">The samples and the line<" in drawn and ">Correction 2 of 5" in drawn
    assert "Point at" not in drawn
    page.click("[data-figure=angle] [value=svg]")
    page.wait(lambda: any("</svg>" in file.read_text() for file in tmp_path.glob("*angle.svg")))
    words = " ".join(ElementTree.parse(next(tmp_path.glob("*angle.svg"))).getroot().itertext())
    assert page.text("[data-figure=angle] figcaption") in words
    assert "var(" not in drawn and page.faults() == []


@pytest.mark.parametrize("inputs", [1, 2, 3])
def test_users_text_stays_text(report, browser, inputs):
    attack = "</script><script>document.title='run'</script><img src=gone.png><!--"
    names = ("<script>", attack, "{{ 7 * 7 }}")[:inputs]
    x = np.array([[0, 0, 1], [2, 0, 1], [1, 2, 0]])[:, :inputs]
    samples = Samples(x, [0, 1, 2], (attack, "<script>", "c"), names, source="<script>.csv")
    page = report(compare(samples, engine="fixed", max_passes=9))
    assert (page.all("img"), browser.title) == ([], "Perceptron: <script>.csv")
    assert "w1 (<script>)" in page.text(".registers")
    assert ("weights" in page.figures()) == (inputs == 3)
    page.all("option")[1].click()
    assert "class <script>" in page.text("[data-figure=samples]")
    page.slide(range(5))
    assert page.faults() == []


@pytest.mark.parametrize(("inputs", "classes", "least"), [(2, 2, 1_000_000), (70, 12, 20_000)])
def test_long_and_wide_runs_stay_under_5_mb(report, tmp_path, inputs, classes, least):
    random = np.random.default_rng(0)
    x, targets = random.normal(size=(5_000, inputs)), random.integers(classes, size=5_000)
    samples = Samples(x, targets, tuple(map(str, range(classes))))
    result = compare(samples, engine="fixed", max_passes=450 if classes == 2 else 3)
    assert result.hardware.corrections > least
    page = report(result)
    assert (tmp_path / "r.html").stat().st_size < 5_000_000
    assert "The run is long" in page.text(".thinned")
    assert page.faults() == []


@on_both_screens
def test_the_mark_is_page_shows_twenty_classes(browser, tmp_path, width, theme):
    targets, names = np.arange(200) % 20, tuple(f"figure {k}" for k in range(20))
    x = np.eye(20)[targets].repeat(5, axis=1) != (np.random.default_rng(0).random((200, 100)) < 0.1)
    result = mark1(Samples(x, targets, names), units=64, holdout=0.3, engine="fixed")
    write_mark1_report(result, tmp_path / "m.html")
    page = Page(browser, tmp_path / "m.html", width, theme=theme)
    for part in "[data-figure=retinas]", "[data-figure=dials]", ".confusion":
        assert all(name in page.text(part) for name in names)
    assert len(page.all(".confusion .right")) == 20
    page.assert_sound()


def test_the_mark_is_page_scores_the_corners_of_xor(browser, tmp_path):
    write_mark1_report(mark1("xor", units=16, engine="fixed"), tmp_path / "m.html")
    page, signs = Page(browser, tmp_path / "m.html"), []
    for _ in range(4):
        page.one("[data-figure=votes] .drawing > svg").send_keys("\ue014")  # the right arrow
        signs.append("−" not in page.text("[data-figure=votes] .tip"))
    assert signs == [False, True, True, False]


@on_both_screens
@pytest.mark.needs("iverilog")
def test_a_page_of_feedback(browser, tmp_path, width, theme):
    right = (Path(__file__).parents[1] / "judge/designs/student.v").read_text()
    (tmp_path / "a.v").write_text(right.replace("score <= 0", "score < 0"))
    grade("four-dots", tmp_path / "a.v", input_format="Q4.0", weight_format="Q8.0", out=tmp_path)
    page = Page(browser, tmp_path / "feedback/a-v.html", width, theme=theme)
    assert page.text(".verdict") == "Not passed." and "The slip is 'tie'" in page.text("body")
    assert page.faults() == [] and not page.scrolls_sideways()
