"""Known results on public data."""

import pytest

from circuits import on
from perceptron_machine import compare, mark1, run
from support import PUBLIC_DATA

pytestmark = [pytest.mark.public_data, pytest.mark.slow]
BANKNOTE = PUBLIC_DATA / "data_banknote_authentication.txt"


def test_iris_takes_five_corrections_on_both_sides(perceptron):
    done = perceptron("compare", PUBLIC_DATA / "iris.data", "--positive", "Iris-setosa", "--json")
    assert (done.status, done.json["same"]) == (0, True)
    assert done.json["hardware"]["corrections"] == done.json["software"]["corrections"] == 5


@pytest.mark.needs("iverilog")
def test_banknote_needs_its_fraction_bits():
    options = {"engine": "icarus", "max_passes": 20}
    fine = compare(BANKNOTE, input_format="Q6.12", weight_format="Q10.12", **options)
    assert (fine.same, fine.hardware.corrections, fine.software.corrections) == (True, 278, 278)
    found = compare(
        BANKNOTE, input_format="Q6.4", weight_format="Q10.4", **options
    ).first_difference
    assert (found.pass_number, found.sample) == (1, 1120)


@pytest.mark.parametrize("engine", ["fixed", on("verilator")])
def test_best_is_never_worse_than_last_on_banknote(engine):
    gains = []
    for order in ("given", "shuffle"):
        for passes in (1, 2, 3, 5, 8, 13, 20, 50):
            last, best = (
                run(BANKNOTE, engine=engine, order=order, max_passes=passes, keep=keep).errors
                for keep in ("last", "best")
            )
            gains.append(last - best)
    assert min(gains) == 0 < max(gains)


@pytest.mark.parametrize(
    ("engine", "passes", "corrections"),
    [("float", 275_227, 2_729_231), ("fixed", 279_521, 2_736_596)],
)
def test_the_long_run_on_sonar(engine, passes, corrections):
    options = {"input_format": "Q2.14", "weight_format": "Q13.14", "max_passes": 300_000}
    result = run(PUBLIC_DATA / "sonar.all-data", engine=engine, trace=False, **options)
    assert (result.outcome, result.passes, result.corrections) == ("converged", passes, corrections)


@pytest.mark.parametrize(
    ("units", "keep", "least"),
    [(512, "last", 0.85), (512, "average", 0.88), (2048, "last", 0.92), (2048, "average", 0.92)],
)
def test_the_mark_i_reads_digits(units, keep, least):
    """On the bit-exact model. The benchmark repeats these runs in the Verilog."""
    train, test = PUBLIC_DATA / "mnist_5k.csv.gz", PUBLIC_DATA / "t10k-images-idx3-ubyte.gz"
    result = mark1(train, test=test, units=units, keep=keep, engine="fixed", trace=False)
    assert result.test.total == 10_000 and result.test.accuracy >= least
