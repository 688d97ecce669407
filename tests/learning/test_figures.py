from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from perceptron_machine import DataWarning, InputError, Samples, analyze, compare, plot, run
from perceptron_machine.learning.figures.plane import cut
from perceptron_machine.learning.figures.timeline import timeline_of
from perceptron_model.training.models import FixedModel


def test_every_correction_of_a_short_run_is_a_frame():
    timeline = timeline_of(compare("four-dots", engine="fixed"), 0, 100)
    assert (timeline.rows + 1).tolist() == [0, 1, 3, 3, 1, 3, 2, 3]
    for side in timeline.sides:
        assert side.after[-1].tolist() == [-1, -4, 5]
        assert np.array_equal(side.before[1:], side.after[:-1])
        assert side.mistakes.tolist() == [2, 1, 2, 2, 0]


@pytest.mark.filterwarnings("ignore::perceptron_model.errors.DataWarning")
def test_a_thinned_run_keeps_true_frames_its_end_and_the_first_difference(monkeypatch):
    monkeypatch.setattr(FixedModel, "batch_size", 64)
    samples = Samples([[0.6], [0.7]], [0, 1])
    result = compare(samples, engine="fixed", input_format="Q2.1", max_passes=999)
    timeline, rows = timeline_of(result, 0, 20), result.hardware.trace.rows()
    side = timeline.sides[0]
    assert len(timeline.steps) < 50 < len(rows)
    assert timeline.steps[timeline.parting] == result.first_difference.step
    assert np.array_equal(side.raw_after[1:], rows.weights[side.made[1:] - 1])
    assert np.array_equal(side.raw_before[2:], rows.weights[side.made[2:] - 2])
    assert side.made[-1] == len(rows)
    assert set(side.mistakes) == {2}


@pytest.mark.parametrize("weights", [(-1, -4, 5), (2, 1, 0), (1, 0, -3)])
def test_a_drawn_line_is_where_the_score_is_zero(weights):
    ends = cut(np.array(weights, dtype=float), np.array([-2.0, 5, -1, 4]))[1].T
    assert np.allclose(weights[0] + np.array(weights[1:]) @ ends, 0)
    assert not np.allclose(*ends.T)


@pytest.mark.slow
def test_the_commands_draw(perceptron):
    assert perceptron("compare", "four-dots", "--plot", "a.gif").status == 0
    assert Image.open("a.gif").n_frames == 8
    assert perceptron("run", "movies", "--plot", "a.PNG").status == 0
    assert Image.open("a.PNG").format == "PNG"
    assert perceptron("size", "four-dots", "--plot", "a.svg").status == 0
    assert "UQ2.0" in Path("a.svg").read_text()


@pytest.mark.slow
def test_names_stay_text_with_several_classes_of_one_input(tmp_path):
    samples = Samples([[0], [2], [4]], [0, 1, 2], ("$\\frac", "<b>", "漢"), ("$\\oops$",))
    plot(run(samples, engine="float", max_passes=3), tmp_path / "a.svg")
    drawn = (tmp_path / "a.svg").read_text()
    assert "$\\oops$" in drawn
    assert "<b>" not in drawn


def test_a_wrong_ending_is_refused_before_the_run(perceptron):
    printed = perceptron("compare", "or", "--plot", "a.docx")
    assert (printed.status, printed.out, ".png" in printed.err) == (2, "", True)


def test_a_run_without_a_trace_cannot_be_drawn(tmp_path):
    with pytest.raises(InputError, match="trace=True"):
        plot(run("or", engine="fixed", trace=False), tmp_path / "a.png")
    assert not list(tmp_path.iterdir())


def keys(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


@pytest.mark.slow
def test_the_plane_has_its_arrow_side_numbers_and_equal_axes():
    plane = plot(compare("four-dots", engine="fixed")).axes[0]
    assert {"w", "1", "2", "3", "4"} <= {text.get_text() for text in plane.texts}
    assert {"positive side", "Floating point"} <= set(keys(plane))
    assert np.ptp(plane.get_xlim()) == pytest.approx(np.ptp(plane.get_ylim()))
    (arrow,) = [text for text in plane.texts if not text.get_text()]
    way = np.subtract(arrow.xy, arrow.xyann)
    assert way / np.hypot(*way) == pytest.approx(np.array([-4, 5]) / np.hypot(4, 5))


@pytest.mark.slow
def test_xors_legend_lists_no_line_that_is_absent():
    plane = plot(compare("xor", engine="fixed")).axes[0]
    assert keys(plane) == ["class 1", "class -1", "earlier lines"]


@pytest.mark.slow
def test_analyze_draws_the_margin_and_the_radius_or_the_contradiction(perceptron):
    edge_on = plot(analyze("four-dots")).axes[1]
    assert {"margin γ = 0.7454", "radius R = 3.742"} <= set(keys(edge_on))
    assert perceptron("analyze", "xor", "--plot", "a.svg").status == 0
    assert "no line separates the samples" in Path("a.svg").read_text()


@pytest.mark.slow
def test_a_script_that_no_font_has_is_no_row_of_boxes(tmp_path, monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    result = run(Samples([[0], [2]], [0, 1], ("狗", "猫")), engine="fixed")
    with pytest.warns(DataWarning, match="No installed font has 狗 猫"):
        assert "class [732B]" in keys(plot(result, tmp_path / "a.png").axes[0])
    plot(result, tmp_path / "a.svg")
    assert "猫" in (tmp_path / "a.svg").read_text()
