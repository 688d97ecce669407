"""What a release offered still holds, and what it stored still opens.

`895bf88.txt` is that release's surface, as `surface.py` lists it. The release wrote the files in
`stored/`, by the runs that the tests below repeat.
"""

from pathlib import Path

import pytest

import perceptron_machine as pm

HERE = Path(__file__).parent
STORED = HERE / "stored"
PETS = {"one_hot": "colour", "scale": "minmax", "keep": "average", "order": "shuffle", "seed": 3}
RUNS = {
    "1": ("twelve-dots", {"engine": "fixed"}, 3),
    "1-float": ("movies", {"engine": "float", "rate": 0.1}, 2),
    "2": (STORED / "pets.csv", {"engine": "fixed", **PETS}, 2),
    "2-plugboard": ("parity", {"engine": "fixed", "units": 12}, 2),
}


@pytest.mark.parametrize("version", ["1", "1-float", "2"])
def test_a_trace_opens_whole_and_is_still_what_that_run_writes(version):
    data, options, passes = RUNS[version]
    path = STORED / f"trace-{version}.csv"
    assert list(pm.read_trace(path).lines()) == path.read_text().splitlines()
    assert list(pm.run(data, max_passes=passes, **options).trace.lines()) == list(
        pm.read_trace(path).lines()
    )


@pytest.mark.parametrize("version", RUNS)
def test_a_model_opens_whole_and_its_run_goes_on(version, tmp_path):
    data, options, passes = RUNS[version]
    path = STORED / f"model-{version}.json"
    pm.save_model(pm.load_model(path), tmp_path / "again.json")
    assert (tmp_path / "again.json").read_bytes() == path.read_bytes()
    pm.save_model(pm.run(data, max_passes=passes, **options), tmp_path / "fresh.json")
    assert (tmp_path / "fresh.json").read_bytes() == path.read_bytes()  # so that release reads it
    resumed = pm.run(data, model=path, engine=options["engine"], max_passes=2)
    assert resumed.summary() == pm.run(data, max_passes=passes + 2, **options).summary()


def test_a_plugboard_opens_whole_and_its_seed_wires_the_same():
    stored = pm.load_plugboard(STORED / "plugboard-1.txt")
    assert stored == pm.plan("parity", units=12).design.plugboard
