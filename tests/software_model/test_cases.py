import pytest

from perceptron_machine import compare, run
from perceptron_model.training import models
from support import CASES, assert_gives, case_job

pytestmark = pytest.mark.filterwarnings("ignore::perceptron_model.errors.DataWarning")


@pytest.mark.parametrize("interpret_up_to", [0, 10**30], ids=["compiled", "interpreted"])
@pytest.mark.parametrize("name", CASES)
def test_both_models_give_the_exact_answers(name, interpret_up_to, monkeypatch):
    monkeypatch.setattr(models, "PLAIN_UP_TO", interpret_up_to)
    case = CASES[name]
    assert_gives(run(case_job(case), engine="fixed"), case["hardware"])
    assert_gives(run(case_job(case), engine="float"), case["software"])


@pytest.mark.parametrize("name", CASES)
def test_the_first_difference_is_found(name):
    wanted = CASES[name]["first_difference"]
    found = compare(case_job(CASES[name]), engine="fixed").first_difference
    assert (found and (found.pass_number, found.sample)) == (
        wanted and (wanted["pass"], wanted["sample"])
    )
