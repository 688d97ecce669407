"""Binary scaling and the bipolar format, against their definitions in exact arithmetic."""

from fractions import Fraction

import numpy as np
import pytest

from circuits import with_inputs
from perceptron_model.design import Design
from perceptron_model.errors import InputError
from perceptron_model.formats import BIPOLAR, Format
from perceptron_model.layout import Scaling


def held(value, form):
    """Round and clip a value, and return it as a fraction."""
    if form == BIPOLAR:
        return 1 if value > 0 else -1
    return Fraction(min(max(round(Fraction(value) * form.one), form.low), form.high), form.one)


@pytest.mark.parametrize("kind", ["scaled", "scaled to bipolar"])
@pytest.mark.parametrize("seed", range(30))
def test_an_input_is_the_rounded_reading_less_its_offset_over_a_power_of_two(kind, seed):
    design = with_inputs(kind, seed, "parallel")
    form, scaling, random = design.reading_format, design.scaling, np.random.default_rng(seed)
    anywhere = random.integers(4 * form.low - 20, 4 * form.high + 20, (40, design.inputs)) / 4
    near = np.array(design.raw_offsets) + random.integers(-300, 300, (40, design.inputs)) / 4
    readings = form.real(np.vstack([anywhere, near]))
    for row, raw in zip(readings, design.raw_inputs(scaling.apply(readings)), strict=True):
        columns = zip(row, scaling.offsets, scaling.divisors, strict=True)
        exact = [(held(r, form) - Fraction(offset)) / Fraction(by) for r, offset, by in columns]
        assert list(map(design.input_format.value, raw)) == [
            held(value, design.input_format) for value in exact
        ]


def test_the_offset_is_the_rounded_mean_and_the_divisor_the_nearest_power_of_two():
    # Over n, the deviations are 5.5, 5.75, 0.1 and 0. Half way from 4 to 8 in log2 is 5.66.
    x = np.array([[0, 0, 0.2, 7.3], [11, 11.5, 0.4, 7.3]])
    whole, quarters = (Scaling.fit("binary", x, Format(8, bits)) for bits in (0, 2))
    assert whole.divisors == quarters.divisors == (4, 8, 0.125, 1)
    assert (whole.offsets, quarters.offsets) == ((6, 6, 0, 7), (5.5, 5.75, 0.25, 7.25))


def test_a_bipolar_value_is_its_sign_and_its_wire_is_high_for_plus_one():
    values = np.array([1, -1, 0, -0.0, 1e-300, 0.3, -1e300])
    raw = Format.parse(" Bipolar").quantize(values)
    assert raw.tolist() == list(map(BIPOLAR.nearest, values)) == [1, -1, -1, -1, 1, 1, -1]
    assert BIPOLAR.encode(raw).tolist() == [1, 0, 0, 0, 1, 1, 0]
    assert list(map(BIPOLAR.decode, (0, 1))) == [-1, 1]
    assert BIPOLAR.holds(values) and Format(1, 0) != BIPOLAR
    assert (BIPOLAR.bits, BIPOLAR.fraction_bits, BIPOLAR.span) == (1, 0, "-1 to 1")


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"weight_format": "bipolar"}, "only inputs are bipolar"),
        ({"reading_format": "bipolar"}, "only inputs are bipolar"),
        ({"reading_format": "Q20.13"}, "has 33 bits"),
        ({"reading_format": None}, "go together"),
        ({"scaling": None}, "go together"),
        ({"scaling": Scaling("standard", (0.0,), (3.0,))}, "a power of two for each input"),
        ({"inputs": 2}, "a power of two for each input"),
        ({"scaling": Scaling("binary", (1e30,), (1.0,))}, "far outside the readings' Q8.0"),
    ],
)
def test_a_design_that_no_circuit_can_have_is_refused(fields, said):
    good = {"inputs": 1, "input_format": "Q4.4", "weight_format": "Q8.4", "rate": 1}
    good |= {"scaling": Scaling("binary", (3.0,), (2.0,)), "reading_format": "Q8.0"}
    assert Design(**good).beat_bits == 8
    with pytest.raises(InputError, match=said):
        Design(**good | fields)
