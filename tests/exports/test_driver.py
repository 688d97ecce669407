"""Tests the C driver and its twin against the bit-exact model and the exported Verilog."""

import random
from ctypes import byref, c_int64, c_size_t, c_uint8, c_uint32
from itertools import product

import numpy as np
import pytest

import c_driver
import perceptron_machine as pm
from c_driver import STRICT, Bus, Driver, Library, verilog_bus
from circuits import CORES, INPUT_KINDS, planted, random_design, with_inputs
from perceptron_model.training.models import FixedModel
from perceptron_sim import tools
from perceptron_sim.testbench.corners import scaling_edges

pytestmark = [pytest.mark.needs("cc"), pytest.mark.filterwarnings("error")]
WIDEST = pm.Design(2, "Q16.16", "Q40.24", rate=2**70 + 12345, overflow="wrap", average=True)


def designs(plain):
    """Yield a design for every core, bare and inside layers, and the widest numbers."""
    yield pytest.param(WIDEST, id="widest", marks=() if plain else pytest.mark.slow)
    for seed in range(6):
        for core in CORES:
            design = random_design(seed, core, layers=seed > 0)
            marks = pytest.mark.slow if (seed, core) == (3, "folded") else pytest.mark.exhaustive
            yield pytest.param(design, id=f"{core}-{seed}", marks=marks)
    for seed, (core, kind) in enumerate(product(CORES, INPUT_KINDS)):
        marks = pytest.mark.slow if seed in (0, 4) else pytest.mark.exhaustive
        yield pytest.param(with_inputs(kind, seed, core), id=f"{core}-{kind}", marks=marks)


def exported(folder, data, **options):
    pm.export(data, folder, **{"bus": "wishbone"} | options)
    return Library(folder, options.get("name", "perceptron"))


@pytest.fixture(scope="module")
def dots(tmp_path_factory):
    return exported(tmp_path_factory.mktemp("dots"), "four-dots")


@pytest.fixture(autouse=True)
def nothing_undefined(capfd):
    yield
    assert capfd.readouterr().err == ""


def extreme(rng, form):
    return rng.choice([form.low, form.high, 0, rng.randint(form.low, form.high)])


def started_model(design):
    model = FixedModel(design)
    model.load(np.array(design.reset_weights or np.zeros(design.shape)))
    return model


def random_sample(rng, model, learn):
    """Return random raw inputs, a class, and the model's answer to them."""
    design = model.design
    classes = tuple(map(str, range(max(2, design.responses))))
    x = [extreme(rng, design.port_format) for _ in range(design.inputs)]
    if design.scaling and rng.random() < 0.5:  # few random readings would go unclipped
        x = design.port_words(rng.choice(scaling_edges(design).x)).tolist()
    values = design.port_format.real(np.array([x]))
    target = rng.randrange(len(classes))
    sample = pm.Samples(values, [target], classes).scaled(design.scaling)
    return x, target, model.present(sample, np.array([0]), learn=learn)


def assert_learns_as_the_model(driver, design):
    rng, model, units = random.Random(1), started_model(design), range(design.responses)
    assert driver("identify") == 0
    counts = np.zeros(3, int)
    for step in range(24):
        if step % 8 == 4:
            weights = [extreme(rng, design.weight_format) for _ in design.addresses()]
            assert driver.load(weights) == 0
            sums = model.read(sums=True)
            model.load(np.reshape(weights, design.shape))
            model.load_sums(sums)
        learn = step % 4 != 3
        x, target, answer = random_sample(rng, model, learn)
        if learn:
            assert driver.learn(x, target) == answer.corrected.sum()
        else:
            assert driver.predict(x) == design.predictions(answer.scores)[0]
        assert [driver.read("score", unit) for unit in units] == answer.scores[0].tolist()
        for what in ["weight", *["sum"] * design.average]:
            values = [driver.read(what, *place) for place in np.ndindex(design.shape)]
            assert values == model.read(sums=what == "sum").ravel().tolist()
        counts += 1, answer.corrected.sum(), answer.overflow.sum()
    assert driver.counts() == counts.tolist()


def assert_same_registers(library, hardware):
    """Check that the twin and the hardware answer random accesses alike, wrong ones included."""
    rng, twin, at = random.Random(2), library.twin(), library.constant
    driver = Driver(library, hardware)
    assert driver("reset") == 0 and driver("take_events") >= 0
    for offset in (at("REG_NEW_WEIGHT"), at("REG_NEW_WEIGHT") + 4, *range(64, at("SIZE"), 4)):
        hardware.set(offset, 0)
        twin.set(offset, 0)
    for step in range(600):
        offset, value = 4 * rng.randrange(at("SIZE") // 4), rng.getrandbits(32)
        if step % 3 == 0:
            offset = at("REG_CONTROL")
            value = rng.choice([*range(10), 1, 1]) | rng.choice([0, 0, 1, 2, 4, 200]) << 8
            value |= rng.choice([0, 1, 2, 3, 8, 60000]) << 16
        elif step % 10 == 1:
            offset = at("REG_EVENTS")
        if step % 3 == 1 or offset == at("REG_CONTROL"):
            hardware.set(offset, value)
            twin.set(offset, value)
        else:
            assert twin.get(offset) == hardware.get(offset), f"step {step}, read of {offset:#x}"
        while hardware.get(at("REG_STATUS")) & at("STATUS_BUSY"):
            pass
        for register in map(at, ("REG_STATUS", "REG_EVENTS")):
            assert twin.get(register) == hardware.get(register), f"{offset:#x}, {value:#x}"
        assert twin.irq() == hardware.irq()


@pytest.mark.needs("iverilog")
@pytest.mark.parametrize("design", list(designs(plain=True)))
def test_the_twin_and_the_verilog_answer_the_driver_as_the_model_does(design, tmp_path):
    library = exported(tmp_path, design)
    assert_learns_as_the_model(Driver(library, library.twin()), design)
    with verilog_bus(tmp_path) as hardware:
        assert_learns_as_the_model(Driver(library, hardware), design)
        assert_same_registers(library, hardware)


@pytest.mark.needs("iverilog")
@pytest.mark.parametrize(
    "design", list(designs(plain=False))[::3] + list(designs(plain=False))[25:27]
)
def test_packets_are_answered_alike_by_the_twin_the_verilog_and_the_model(design, tmp_path):
    library, rng = exported(tmp_path, design, bus="axi-stream"), random.Random(3)
    twin, model = library.twin(), started_model(design)
    packet, result = ((c_uint8 * library.constant(f"{n}_BYTES"))() for n in ("SAMPLE", "RESULT"))
    with verilog_bus(tmp_path, "axi-stream") as hardware:
        driver, score = Driver(library, hardware), c_int64()
        for step in range(20):
            learn = step % 4 != 3
            x, target, answer = random_sample(rng, model, learn)
            library["pack_learn" if learn else "pack_predict"](packet, driver.inputs(x), target)
            assert library["twin_send"](twin.state, packet, c_size_t(len(packet) - 1), result) == 0
            assert library["twin_send"](twin.state, packet, c_size_t(len(packet)), result)
            assert hardware.send(bytes(packet)) == int.from_bytes(result, "little")
            assert library["unpack_class"](result) == design.predictions(answer.scores)[0]
            assert library["unpack_corrections"](result) == answer.corrected.sum()
            for unit, wanted in enumerate(answer.scores[0].tolist()):
                status = library["unpack_score"](result, unit, byref(score))
                fits = -(2**63) <= wanted < 2**63
                assert (status, score.value) == (0, wanted) if fits else status == c_driver.TOO_WIDE
        weights = [driver.read("weight", *place) for place in np.ndindex(design.shape)]
        assert weights == model.read().ravel().tolist()
        assert driver.counts() == Driver(library, twin).counts()
        assert driver.predict(x) == c_driver.UNSUPPORTED


@pytest.mark.slow
def test_a_twin_that_rounds_wrongly_is_caught(tmp_path):
    pm.export(WIDEST, tmp_path, bus="wishbone")
    twin = tmp_path / "perceptron_twin.c"
    twin.write_text(planted(twin.read_text(), r"widen\(32768LL\)", "widen(0)"))
    library = Library(tmp_path)
    with pytest.raises(AssertionError):
        assert_learns_as_the_model(Driver(library, library.twin()), WIDEST)


@pytest.mark.parametrize("word", [0, 0xFFFFFFFF])
def test_every_call_fails_on_a_bus_with_nothing_on_it(dots, word):
    driver, value = Driver(dots, Bus.of(lambda _: word, lambda *_: None)), byref(c_int64())
    answers = [driver.learn([1, 3], 1), driver.predict([1, 3]), driver.load([0, 0, 0])]
    answers += [driver(name) for name in ("identify", "reset", "clear_counts", "take_events")]
    answers += [driver("read_weight", 0, 0, value), driver("read_score", 0, value)]
    answers += [driver(name, (c_uint32 * 4)()) for name in ("read_counts", "read_value")]
    answers += [driver("load_weight", 0, 0, c_int64(1)), driver("enable_irq", 1)]
    assert set(answers) == {c_driver.NO_ANSWER}


def test_bad_arguments_reach_no_register(dots):
    driver, value = Driver(dots, dots.twin()), byref(c_int64())
    answers = [driver.learn([1, 3], target) for target in (-1, 2)]
    answers += [driver("read_weight", *place, value) for place in ((1, 0), (0, 3), (0, -1))]
    answers += [driver("read_score", 1, value), driver.load([1, 1, 2**40])]
    assert set(answers) == {c_driver.BAD_ARGUMENT}
    assert driver("read_score", 0, value) == c_driver.NO_RESULT
    assert driver("read_sum", 0, 0, value) == c_driver.UNSUPPORTED
    assert (driver("take_events"), driver.read("weight", 0, 0)) == (0, 0)


@pytest.mark.parametrize("form", ["Q3.0", "UQ2.1", "Q9.3", "Q31.0", "UQ31.0"])
def test_an_input_out_of_range_is_refused_and_changes_nothing(form, tmp_path):
    design = pm.Design(5, form, "Q40.4", rate=16)
    low, high = design.input_format.low, design.input_format.high
    library = exported(tmp_path, design)
    driver = Driver(library, library.twin())
    for x in [high + 1, 0, 0, 0, 0], [0, 0, 0, 0, low - 1]:
        assert driver.predict(x) == driver.learn(x, 1) == c_driver.BAD_ARGUMENT
    assert driver.counts() == [0, 0, 0]
    assert driver.learn([low, high, 0, low, high], 1) == 1
    assert driver.predict([low, high, 0, low, high]) == 1


def test_an_input_out_of_range_makes_no_packet(tmp_path):
    library = exported(tmp_path, "four-dots", bus="axi-stream", input_format="Q3.0")
    packet, inputs = (c_uint8 * library.constant("SAMPLE_BYTES"))(), library.input * 2
    assert library["pack_predict"](packet, inputs(4, 0)) == c_driver.BAD_ARGUMENT
    assert library["pack_learn"](packet, inputs(0, -5), 1) == c_driver.BAD_ARGUMENT
    assert not any(packet)
    assert library["pack_learn"](packet, inputs(3, -4), 1) == 0


def test_a_predictor_refuses_an_input_out_of_range(tmp_path):
    library = exported(tmp_path, None, model=pm.run("four-dots", engine="fixed"), predict_only=True)
    driver = Driver(library, library.twin())
    assert [driver.predict(x) for x in ([1, 3], [3, 1], [10, 5])] == [1, 0, c_driver.BAD_ARGUMENT]


def test_the_interrupt_follows_the_events_that_are_enabled(dots):
    driver, result = Driver(dots, dots.twin()), dots.constant("EVENTS_RESULT")
    driver.learn([1, 3], 1)
    assert not driver.bus.irq()
    assert driver("enable_irq", result) == 0 and driver.bus.irq()
    assert driver("take_events") == result and not driver.bus.irq()


@pytest.mark.slow
@pytest.mark.needs("iverilog", "c++")
def test_a_predictor_shares_a_program_in_cpp_with_a_learner(tmp_path):
    model = pm.run("movies", engine="fixed", scale="standard")
    pm.export("four-dots", tmp_path, bus="axi-lite", name="dots")
    library = exported(tmp_path, None, model=model, predict_only=True)
    (tmp_path / "main.cpp").write_text(
        '#include "dots_twin.h"\n#include "perceptron_readings.h"\n'
        "static dots_twin twin;\n"
        "int main() {\n"
        "    dots_bus bus = dots_twin_start(&twin);\n"
        "    perceptron_bus other = {bus.read, bus.write, bus.context};\n"
        "    return dots_identify(&bus) != 0\n"
        "        || perceptron_identify(&other) != PERCEPTRON_WRONG_DESIGN;\n"
        "}\n"
    )
    sources = sorted(path.name for path in tmp_path.glob("*.c"))
    tools.run("c++", [*STRICT, "-fsyntax-only", "-x", "c++", *sources], tmp_path)
    tools.run("cc", ["-c", *sources], tmp_path)
    objects = [name.replace(".c", ".o") for name in sources]
    tools.run("c++", [*STRICT, "-o", "main", "main.cpp", *objects], tmp_path)
    tools.run(tmp_path / "main", [], tmp_path)

    job = model.job
    rows = job.design.input_format.quantize(job.samples.x)
    with verilog_bus(tmp_path) as hardware:
        for driver in Driver(library, hardware), Driver(library, library.twin()):
            assert [driver.predict(x) for x in rows] == job.samples.targets.tolist()
            assert driver.learn(rows[0], 1) == c_driver.UNSUPPORTED


@pytest.mark.slow
@pytest.mark.needs("riscv64-unknown-elf-gcc")
@pytest.mark.parametrize("bus", ["wishbone", "axi-stream"])
def test_the_c_links_without_a_c_library(bus, table, tmp_path):
    data = table("size,kind,note,y\n1,cat,sleeps all day,a\n2,dog,barks,b\n")
    pm.export(data, tmp_path, bus=bus, one_hot="kind", words="note", buckets=4)
    bare = ["-march=rv32i", "-mabi=ilp32", "-ffreestanding", "-nostdlib", "-e", "perceptron_reset"]
    sources = [path.name for path in tmp_path.glob("*.c")]
    tools.run("riscv64-unknown-elf-gcc", [*bare, "-O2", *STRICT, *sources, "-lgcc"], tmp_path)
