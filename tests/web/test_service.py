"""The lab's answers, without a browser: they are the circuit's, and equal the command's."""

import base64
import io
import json
import random
import re
import shlex
import zipfile
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from perceptron_machine import load, mark1, read_trace
from perceptron_machine.web import payload
from perceptron_machine.web.circuit import RecordingEngine
from perceptron_machine.web.lab.fields import CSV_LABELS
from perceptron_machine.web.lab.service import Lab
from perceptron_model.training.models import FixedModel

CHOICES = {
    "rate": ["1", "0.5", "0.3"],
    "margin": ["0", "1"],
    "tie": ["mistake", "positive", "negative"],
    "order": ["given", "reversed", "shuffle", "random"],
    "init": ["", "random", "1,-2,0.5"],
    "input_format": ["", "Q4.0", "Q3.2"],
    "weight_format": ["", "Q4.2", "Q8.3"],
    "rounding": ["nearest", "floor"],
    "overflow": ["saturate", "wrap"],
    "seed": ["0", "5"],
    "max_passes": ["4", "15"],
}


def ask(*questions):
    """Ask one lab each pair of a topic and a question, and return the replies as JSON gives."""
    lab, replies = Lab(), []
    for topic, question in questions:
        parts = [json.loads(lab.ask(topic, json.dumps(question).encode()))]
        while "working" in parts[-1]:
            parts.append(json.loads(lab.ask(topic, json.dumps(question).encode())))
        replies.append(parts[-1])
    return replies


def dots(rows):
    listed = [{"x": list(x), "label": label} for *x, label in rows]
    return {"dots": listed, "names": ["x1", "x2"], "classes": ["-1", "1"]}


def example(name, **options):
    samples = load(name)
    rows = np.column_stack([samples.x, samples.labels()]).astype(object).tolist()
    return {"data": dots((a, b, int(y)) for a, b, y in rows), "options": options}


def run(question):
    return ask(("run", question))[0]


def opened(text, **more):
    contents = base64.b64encode(text if isinstance(text, bytes) else text.encode()).decode()
    return ask(("open", {"name": "mine.csv", "contents": contents, "choices": more}))[0]


@pytest.mark.parametrize("seed", range(16))
def test_the_numbers_are_the_commands_on_random_dots(perceptron, seed, monkeypatch):
    rounded = payload.rounded  # to 17 digits, so that every bit of a float is compared
    monkeypatch.setattr(payload, "rounded", lambda values, _digits=6: rounded(values, 17))
    draw = random.Random(seed)
    rows = [(draw.randint(-15, 15) / 4, draw.randint(-15, 15) / 4) for _ in range(3 + seed % 9)]
    labels = [1, -1, *(1 if x + y + draw.gauss(0, 1) > 0 else -1 for x, y in rows[2:])]
    question = {
        "data": dots((*row, label) for row, label in zip(rows, labels, strict=True)),
        "options": {name: draw.choice(values) for name, values in CHOICES.items()},
        "units": seed % 8 == 7,
    }
    if question["units"]:
        question["options"] |= {"init": "", "input_format": "", "weight_format": ""}
    if seed % 4 == 3:
        question["options"]["max_passes"] = ""
    reply = run(question)
    for kind in ["csv", "plugboard"] if question["units"] else ["csv"]:
        (saved,) = ask(("save", {"kind": kind, "question": question}))
        Path(saved["name"]).write_bytes(base64.b64decode(saved["contents"]))

    _, command, *words = shlex.split(reply["command"])
    assert perceptron(command, *words, "--json").json["same"] == (reply["parting"] is None)
    for side, engine in zip(reply["sides"], ("myhdl", "float"), strict=True):
        perceptron("run", *words, "--engine", engine, "--trace", "trace.csv")
        wanted = read_trace("trace.csv").to_pandas()
        made = np.flatnonzero(side["corrected"])
        assert [reply["samples"][k] for k in made] == wanted["sample"].tolist()
        assert [side["score"][k] for k in made] == wanted["score"].tolist()
        assert [side["weights"][k] for k in made] == wanted.filter(regex=r"^w\d").values.tolist()


def test_the_datapath_shows_each_correction_being_added():
    reply = run(example("four-dots"))
    signals = {name: signal["words"] for name, signal in reply["signals"].items()}
    circuit = reply["sides"][0]
    assert len(reply["ends"]) == len(circuit["score"]) - 1 == 20
    for frame, end in enumerate(reply["ends"], 1):
        before_edge, after_edge, weights = end - 2, end - 1, circuit["weights"][frame]
        assert signals["score"][before_edge] == circuit["score"][frame]
        assert signals["correct"][before_edge] == circuit["corrected"][frame]
        assert [signals[f"w{j}"][before_edge] for j in range(3)] == circuit["before"][frame]
        assert [signals[f"w{j}"][after_edge] for j in range(3)] == weights
        if circuit["corrected"][frame]:
            assert [signals[f"total{j}"][before_edge] for j in range(3)] == weights


def test_a_correction_is_marked_as_rounded_only_if_it_was():
    """A rate of 0.5 is exact in Q8.1, but half of the input 0.5 is not."""
    question = {"data": dots([(1, 3, 1), (0.5, 1, -1)])}
    question["options"] = {"rate": "0.5", "weight_format": "Q8.1"}
    circuit, floating = run(question)["sides"]
    assert (circuit["corrected"][1:3], circuit["rounded"][1:3]) == ([True, True], [False, True])
    assert (circuit["relation"][1:4], any(floating["rounded"])) == (["=", "<", ">"], False)


def test_a_fault_in_the_circuit_is_told_and_not_drawn(monkeypatch):
    right = RecordingEngine._weights
    monkeypatch.setattr(RecordingEngine, "_weights", lambda self: [w + 1 for w in right(self)])
    assert "differs from the bit-exact model" in run(example("four-dots"))["problem"]["text"]


def test_xor_agrees_with_float_and_does_not_learn_until_it_has_units():
    plain, helped = ask(("run", example("xor")), ("run", example("xor") | {"units": True}))
    assert (plain["learning"]["severity"], plain["parting"]) == ("bad", None)
    assert plain["agreement"]["headline"].startswith("Yes")
    assert plain["cycle"] == [0, 1]
    assert "segment 2–3 meets segment 1–4" in plain["learning"]["text"]
    assert helped["learning"]["severity"] == "good"
    assert helped["association"]["positive"][-1] == "0110"


def test_the_remedy_removes_the_difference():
    parted = run(example("twelve-dots", input_format="Q4.1"))
    assert parted["agreement"]["headline"] == "No, they part at pass 2, dot 6 (class -1)"
    assert parted["agreement"]["text"].startswith("Cause: input-rounding.")
    assert parted["parting"] == 12 + 6
    assert run(example("twelve-dots", **parted["remedy"]))["agreement"]["severity"] == "good"


def test_a_quick_answer_is_the_start_of_the_whole_one():
    question = example("twelve-dots", input_format="Q4.1")
    quick, whole = ask(("run", question | {"quick": True}), ("run", question))
    assert (quick["unfinished"], whole["unfinished"]) == (True, False)
    for name in "score", "corrected", "weights":
        first, every = quick["sides"][0][name], whole["sides"][0][name]
        assert first == every[: len(first)] != every


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ("rate", "fast"),
        ("rate", "-1"),
        ("margin", "1,5"),
        ("margin", "nan"),
        ("tie", "draw"),
        ("seed", "1.5"),
        ("max_passes", "0"),
        ("max_passes", "10000000000"),
        ("init", "1,2"),
        ("init", "weights.csv"),
        ("input_format", "8 bits"),
        ("weight_format", "Q99.0"),
    ],
)
def test_a_bad_setting_is_told_beside_its_field(field, text):
    problem = run(example("four-dots", **{field: text}))["problem"]
    assert problem["field"] == field and "`" not in problem["text"]


@pytest.mark.parametrize(
    ("question", "words"),
    [
        (example("four-dots", model="m.json"), "no setting 'model'"),
        ({"data": "four-dots.csv"}, "cannot use this"),
        ({"data": dots([])}, "no dots"),
        ({"data": dots([(1, 1)])}, "needs 2 inputs"),
        ({"data": dots([(1e300, 1, 1)])}, "up to a billion"),
        ({"data": dots([(k, 1, 1) for k in range(201)])}, "up to 200 dots"),
    ],
)
def test_no_question_names_a_file_or_passes_a_limit(question, words):
    assert words in run(question)["problem"]["text"]


def test_other_questions_come_between_the_parts_of_a_long_run():
    lab, question = Lab(), example("twelve-dots", weight_format="Q3.1", max_passes="60")
    long, short = (json.dumps(question | {"quick": quick}).encode() for quick in (False, True))
    parts = 0
    while "working" in (reply := json.loads(lab.ask("run", long))):
        parts += 1
        assert "sides" in json.loads(lab.ask("run", short))
    assert parts > 3 and reply == run(question)


def random_dots(seed, count):
    """Return dots of both classes, in different places on the grid that a drag lands on."""
    draw = random.Random(seed)
    places = draw.sample([(a / 8, b / 8) for a in range(-24, 25) for b in range(-24, 25)], count)
    labels = [1, -1, *(draw.choice([1, -1]) for _ in places[2:])]
    return dots((*place, label) for place, label in zip(places, labels, strict=True))


def test_dots_that_no_line_parts_are_run_on_to_their_cycle():
    replies = ask(*(("run", {"data": random_dots(seed, 7)}) for seed in range(12)))
    cycles = [reply["cycle"] for reply in replies if reply["contradiction"]]
    assert len(cycles) > 4 and all(cycles) and max(again for _, again in cycles) > 100
    shuffled = run(example("xor", order="shuffle"))["learning"]
    assert (shuffled["headline"], shuffled["severity"]) == ("No, no line parts the dots", "bad")


@pytest.mark.parametrize(
    "data",
    [
        example("twelve-dots")["data"],
        *(random_dots(seed, 10) for seed in range(8)),
        random_dots(0, 40),
        dots([(1, 0, 1), (float(np.nextafter(1, 2)), 0, -1), (float(np.nextafter(1, 0)), 0, -1)]),
    ],
)
def test_association_units_learn_any_dots_that_differ(data):
    assert run({"data": data, "units": True})["learning"]["severity"] == "good"


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (dots([(1, 1, 1), (0, 2, 1), (2, 2, -1), (0, 2, -1)]), "Dots 2 and 4 have the same inputs"),
        (dots([(1, 1, 1), (0, 2, 1)]), "both classes"),
        (random_dots(0, 200), "The lab has 40 of each"),
        (
            dots((*bits, sum(bits) % 2 * 2 - 1) for bits in product((0, 1), repeat=7))
            | {"names": list("abcdefg")},
            "7 photocells and 64 units",
        ),
    ],
)
def test_or_the_lab_says_why_they_cannot(data, words):
    assert words in run({"data": data, "units": True})["problem"]["text"]


def test_a_cause_has_digits_enough_and_names_its_dot_and_class():
    data = dots([(18.7, 1, 1), (18.70001, 1, -1)]) | {"classes": ["no", "yes"]}
    options = {"input_format": "Q6.12", "init": "18.700005,-1,0", "weight_format": "Q20.30"}
    verdict = run({"data": data, "options": options})["agreement"]
    assert verdict["headline"].endswith("dot 2 (class no)")
    assert "dot 2 (class no), where 18.70001 became 18.6999512" in verdict["text"]


def test_a_csv_opens_as_the_commands_read_it():
    data = opened("My dots\n\nwidth;height;kind\n1,5;3;yes\n2;1;no\n")["data"]
    assert data["dots"] == [{"x": [1.5, 3], "label": 1}, {"x": [2, 1], "label": -1}]
    assert (data["names"], data["classes"]) == (["width", "height"], ["no", "yes"])
    three = "1,a\n2,b\n3,c\n1,a\n2,b\n3,c\n"
    assert opened(three)["columns"][1]["values"] == ["a", "b", "c"]
    assert [dot["label"] for dot in opened(three, positive="b")["data"]["dots"][:3]] == [-1, 1, -1]
    for text, words in (b"PK\3\4", "not text"), ("1,1\n" * 2000, "too many"), ("", "mine.csv"):
        assert words in opened(text)["problem"]["text"]


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        ("kind,a,b\nup,1,2\ndown,3,4.5\n", {"label": 1}),
        ("name,a,b,kind\nAl,1,2,up\nBo,3,4.5,down\n", {"drop": [1]}),
        ("a,b,kind\n1,2,up\n,7,up\n3,4.5,down\n", {"missing": "drop"}),
        ("a,b,kind\n1,2,up\n3,4.5,down\n3,4.5,level\n", {"label": 3, "positive": "up"}),
    ],
)
def test_a_csv_gets_no_advice_that_the_page_cannot_follow(text, choices):
    advice = opened(text)["problem"]["text"]
    assert "--" not in advice and set(re.findall("“(.*?)”", advice)) <= {*CSV_LABELS.values()}
    first, second, *_ = opened(text, **choices)["data"]["dots"]
    assert (first, second) == ({"x": [1, 2], "label": 1}, {"x": [3, 4.5], "label": -1})


def test_the_files_are_the_commands(perceptron):
    kinds = "trace", "verilog", "report"
    question = example("four-dots", rate="0.5")
    replies = ask(*(("save", {"kind": kind, "question": question}) for kind in kinds))
    trace, verilog, report = (base64.b64decode(reply["contents"]) for reply in replies)
    perceptron("run", "four-dots", "--rate=0.5", "--trace=t.csv")
    perceptron("export", "four-dots", "--rate=0.5", "--out=hdl")

    def uncommented(text):
        return [line for line in text.splitlines() if not line.startswith(("#", "//"))]

    assert uncommented(trace.decode()) == uncommented(Path("t.csv").read_text())
    exported = zipfile.ZipFile(io.BytesIO(verilog)).read("perceptron/perceptron.v").decode()
    assert uncommented(exported) == uncommented(Path("hdl/perceptron.v").read_text())
    assert b"Did it learn?" in report


@pytest.mark.slow
def test_the_mark_i_answers_and_learns_as_the_model_does():
    trained = mark1("letters", engine="fixed", trace=False)
    design, unseen = trained.job.design, trained.job.test
    ink = np.packbits(unseen.x[0].astype(bool)).tobytes().hex()
    wrong = int(unseen.targets[0] + 1) % len(unseen.classes)
    drawing = {"pictures": "letters", "trained": True, "ink": ink}
    lessons = [], [{"ink": ink, "target": wrong}], []
    first, taught, undone = ask(*(("mark1", drawing | {"lessons": some}) for some in lessons))

    model, row = FixedModel(design), np.array([0])
    model.load(trained.raw_weights)
    assert first["scores"] == model.present(unseen, row, learn=False).scores[0].tolist()
    assert first["units"] == design.plugboard.respond(unseen.x[:1])[0].tolist()
    assert first["answer"] == unseen.targets[0]
    assert taught["scores"][wrong] == first["scores"][wrong] + sum(first["units"]) + 1
    assert undone == first and taught["clocks"] == first["clocks"]
