"""When a sample is corrected, and the same rule as two thresholds."""

from fractions import Fraction

import pytest

from perceptron_machine import Design, Format, InputError, Rule

TIES = "mistake", "positive", "negative"


@pytest.mark.parametrize("score", [-1, 0, 1])
@pytest.mark.parametrize("y", [-1, 1])
def test_the_three_ties_are_the_textbooks(y, score):
    assert Rule("mistake").corrects(y, score) == (y * score <= 0)
    assert Rule("positive").corrects(y, score) == ((score >= 0) != (y == 1))
    assert Rule("negative").corrects(y, score) == ((score > 0) != (y == 1))


@pytest.mark.parametrize(
    ("tie", "corrected"), [("mistake", [-1, 1]), ("positive", [-1]), ("negative", [1])]
)
def test_a_score_on_the_margin_is_corrected_unless_the_tie_names_its_class(tie, corrected):
    rule, hair = Rule(tie, margin=2.5), Fraction(1, 10**30)
    assert [y for y in (-1, 1) if rule.corrects(y, y * 2.5)] == corrected
    assert all(rule.corrects(y, y * (Fraction(2.5) - hair)) for y in (-1, 1))
    assert not any(rule.corrects(y, y * (Fraction(2.5) + hair)) for y in (-1, 1))


@pytest.mark.parametrize("tie", TIES)
@pytest.mark.parametrize("margin", [0, 0.25, 0.3, 1, 1e-9, 7.75, 8, 1e100])
def test_the_thresholds_decide_every_score_as_the_rule_does(margin, tie):
    design = Design(1, Format(1, 1), Format(2, 1), rate=1, tie=tie, margin=margin)
    form = design.score_format
    for score in range(form.low, form.high + 1):
        for target, y in enumerate((-1, 1)):
            left_alone = (score >= design.thresholds[target]) == target
            assert left_alone != design.rule.corrects(y, form.value(score))


@pytest.mark.parametrize("margin", [-1, float("nan"), float("inf")])
def test_a_margin_is_a_number_from_zero_up(margin):
    with pytest.raises(InputError, match="margin"):
        Rule(margin=margin)
