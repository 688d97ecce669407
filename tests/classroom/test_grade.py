"""`grade`: a class of every kind, its sheet and pages, and work that fails alone."""

import csv
import json
import re
from pathlib import Path

import openpyxl
import pytest

from circuits import on
from perceptron_machine import Fault, InputError, Verdict, exercise, export, grade

FORMATS = {"input_format": "Q4.0", "weight_format": "Q8.0"}
FLAGS = "--input-format=Q4.0", "--weight-format=Q8.0"
READY = "assign weight_ready = 1;"
DOTS = [((1, 3), 1), ((2, 3), 1), ((2, 1), -1), ((3, 1), -1)]
needs_icarus = pytest.mark.needs("iverilog")


def by_hand(name, points=DOTS, bias_step=1, misadds=None, passes=20):
    """A table of every sample, as CSV or xlsx. Row `misadds` gets a wrong w2."""
    rows, w = [["pass", "point", "x1", "x2", "label", "net", "b", "w1", "w2"]], (0, 0, 0)
    for number in range(1, passes + 1):
        is_clean = True
        for k, ((x1, x2), y) in enumerate(points, 1):
            if y * (score := w[0] + w[1] * x1 + w[2] * x2) <= 0:
                w = w[0] + y * bias_step, w[1] + y * x1, w[2] + y * x2 + (len(rows) == misadds)
                is_clean = False
            rows.append([number, f"P{k}", x1, x2, y, score, *w])
        if is_clean:
            break
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    if name.endswith(".xlsx"):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(name)
    else:
        Path(name).write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return name


def sheet(folder):
    with Path(folder, "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@needs_icarus
def test_a_class_of_several_kinds(perceptron, hand_in):
    hand_in("student.v", "in/a.v")
    hand_in("student.v", "in/b/rtl/mine.v", "score <= 0", "score < 0")
    Path("in/b/try.v").write_text("module try; perceptron p(); initial $finish; endmodule")
    hand_in("student.v", "in/c.v", "endmodule")
    hand_in("one_sample.py", "in/d.py")
    by_hand("in/e.xlsx")
    by_hand("in/f.csv", misadds=3)
    Path("in/g.zip").write_bytes(b"PK")
    done = perceptron("grade", "four-dots", *sorted(Path("in").iterdir()), *FLAGS, "--out=marks")
    assert done.status == 1 and "FAIL  b: tie" in done.out and "Passed   2 of 7" in done.out
    rows = sheet("marks")
    assert [(row["name"], row["kind"], row["result"], row["mistake"]) for row in rows] == [
        ("a.v", "Verilog", "pass", ""),
        ("b", "Verilog", "fail", "tie"),
        ("c.v", "Verilog", "review", ""),
        ("d.py", "Python", "fail", "formats-ignored"),
        ("e.xlsx", "table", "pass", ""),
        ("f.csv", "table", "fail", "one slip, carried forward"),
        ("g.zip", "", "review", ""),
    ]
    assert "syntax error" in rows[2]["fault"] and "Unpack" in rows[6]["fault"]
    pages = [Path("marks", row["feedback"]).read_text() for row in rows]
    assert "Passed." in pages[0]
    assert "0 + 0 * 1 + 0 * 3 = 0" in pages[1] and "<th>result_corrected</th>" in pages[1]
    assert 'href="b.vcd"' in pages[1] and Path("marks/feedback/b.vcd").is_file()
    assert "(1, 1, 3) - (1, 2, 1) = (0, -1, 2)" in pages[5]


@needs_icarus
def test_the_slips_of_verilog_are_named(hand_in):
    slips = {
        "wraps": ("outside(sum) ? {sum[8], {7{~sum[8]}}} : sum[7:0]", "sum[7:0]"),
        "unsigned-inputs": ("wire signed [3:0] a", "wire [3:0] a"),
        "narrow-score": ("wire signed [12:0] score", "wire signed [9:0] score"),
        "bias-not-updated": ("bias + 1 : bias - 1", "bias : bias"),
    }
    files = [hand_in("student.v", f"{k}.v", *change) for k, change in enumerate(slips.values())]
    book = grade("four-dots", files, **FORMATS)
    assert [one.mistake for one in book.submissions] == list(slips)
    verdict = book.submissions[0].verdict
    assert isinstance(verdict, Verdict) and isinstance(verdict.fault, Fault)


@pytest.mark.slow
@pytest.mark.needs("iverilog", "ghdl")
def test_an_engine_is_for_those_whose_language_it_runs(hand_in):
    cut_off = hand_in("our_ports.vhd", "b.vhd", "architecture", "architect")
    book = grade("four-dots", ["our_ports.vhd", cut_off, "student.v"], engine="icarus", **FORMATS)
    found = [(one.kind, one.verdict.engine, one.passed) for one in book.submissions]
    assert found == [("VHDL", "ghdl", True), ("VHDL", "ghdl", False), ("Verilog", "icarus", True)]


@pytest.mark.exhaustive
@pytest.mark.parametrize("engine", [on("verilator")])
def test_a_compiler_fits_within_the_limits(hand_in, engine):
    (one,) = grade("four-dots", "student.v", engine=engine, time_limit=600, **FORMATS).submissions
    assert (one.passed, one.verdict.engine) == (True, engine)


@pytest.mark.slow
@needs_icarus
def test_what_never_ends_fails_alone(hand_in):
    loops = hand_in("student.v", "a.v", READY, READY + " initial forever begin end")
    prints = hand_in("student.v", "b.v", READY, READY + ' initial forever $display("%9999d", 1);')
    Path("c.py").write_text("import time\ndef update(w, x, y): time.sleep(999)")
    Path("d.py").write_text("def update(w, x, y): return bytearray(10**10)")
    files = loops, prints, "c.py", "d.py", by_hand("e.csv")
    *wrong, right = grade("four-dots", files, time_limit=3, **FORMATS).submissions
    reasons = "limit of 3 seconds", "prints without end", "stopped", "more memory"
    assert right.passed
    for one, words in zip(wrong, reasons, strict=True):
        assert one.result == "review" and words in one.reason


@needs_icarus
def test_port_maps_and_blocks(perceptron, hand_in):
    flags = "--input-format=Q4.0", "--weight-format=Q6.0", "--json"
    own_map = perceptron("grade", "four-dots", "three_files", *flags)
    assert own_map.status == 0 and own_map.json["submissions"][0]["name"] == "three_files"
    Path("three_files/ports.toml").rename("map.toml")
    assert perceptron("grade", "four-dots", "three_files", *flags, "--ports=map.toml").status == 0
    (unmapped,) = perceptron("grade", "four-dots", "three_files", *flags).json["submissions"]
    assert "--ports" in unmapped["fault"]["message"]

    Path("a.v").write_text(
        "module score_unit (input signed [5:0] weight0, weight1, weight2,"
        " input signed [3:0] x1, x2, output signed [10:0] score);"
        "assign score = weight0 + weight1 * x1 + weight2 * x2; endmodule"
    )
    files = "a.v", hand_in("a.v", "b.v", "weight0 +", "-weight0 +"), by_hand("c.csv")
    found = perceptron("grade", "four-dots", *files, *flags, "--block=score-unit").json
    assert [(one["passed"], one["mistake"]) for one in found["submissions"]] == [
        (True, None),
        (False, "bias-subtracted"),
        (False, None),
    ]


def test_an_exercise_is_marked_by_its_keys(perceptron):
    tasks = exercise("hw", students=4, seed=7).assignments
    first, second, *_ = [list(zip(one.points, one.labels, strict=True)) for one in tasks]
    by_hand("in/a/Book1.xlsx", first)
    by_hand("in/b.csv", second, bias_step=0, passes=5)
    by_hand("in/student-03.csv", first)
    Path("in/z.ods").write_bytes(b"PK")
    for _ in range(2):  # the results of the first marking are no submission
        done = perceptron("grade", "hw", "in", "--out=in/marks")
        assert done.status == 1 and "Missing  Student 04\n" in done.out
    assert [(row["student"], row["result"], row["mistake"]) for row in sheet("in/marks")] == [
        ("Student 01", "pass", ""),
        ("Student 02", "fail", "bias-not-updated"),
        ("Student 03", "review", ""),
        ("", "review", ""),
        ("Student 04", "missing", ""),
    ]
    by_hand("in/copy.csv", first)
    book = grade("hw", "in")
    assert book.duplicates == {"Student 01": ["a/Book1.xlsx", "copy.csv"]}
    assert not any(one.passed for one in book.submissions)
    assert {one.reason for one in grade("hw", "hw").submissions} == {"The table is empty."}


def test_names_stay_text_and_apart(perceptron):
    names = ["=1+1.csv", "@a.csv", "-a.csv", "<img src=x>.csv", "é,;'.csv", "x/a.csv", "y/a.csv"]
    assert grade("four-dots", list(map(by_hand, names)), out="marks").passed
    rows = sheet("marks")
    assert [row["name"] for row in rows] == ["'" + name for name in names[:3]] + names[3:]
    cells = openpyxl.load_workbook("marks/grades.xlsx").active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(name, "s") for name in names]
    assert len({row["feedback"] for row in rows}) == len(names)
    assert "<img" not in Path("marks", rows[3]["feedback"]).read_text()


def test_marking_again_replaces_only_what_is_as_it_was_written(perceptron):
    grade("four-dots", [by_hand("a.csv"), by_hand("b.csv")], out="marks")
    Path("marks/feedback/mine.txt").write_text("notes")
    grade("four-dots", "a.csv", out="marks")
    pages = {path.name for path in Path("marks/feedback").iterdir()}
    assert pages == {"a-csv.html", "b-csv.html", "mine.txt"}
    Path("marks/grades.csv").write_text("with marks added")
    with pytest.raises(InputError, match=r"grades\.csv exists"):
        grade("four-dots", "a.csv", out="marks")
    assert Path("marks/grades.csv").read_text() == "with marks added"
    grade("four-dots", "a.csv", out="marks", force=True)
    assert [row["name"] for row in sheet("marks")] == ["a.csv", "b.csv"]


def test_late_work_is_added_to_the_marks(perceptron):
    grade("four-dots", [by_hand("in/a/w.csv", misadds=3), by_hand("in/b/w.csv")], out="marks")
    page = Path("marks", sheet("marks")[1]["feedback"]).read_text()
    for late in by_hand("in/c/w.csv", misadds=3), by_hand("in/d/w.csv"), by_hand("in/a/w.csv"):
        grade("four-dots", late, out="marks")
    rows = sheet("marks")
    assert [(row["name"], row["result"]) for row in rows] == [
        ("a/w.csv", "pass"),
        ("b/w.csv", "pass"),
        ("w.csv", "fail"),
        ("in/d/w.csv", "pass"),
    ]
    pages = [Path("marks", row["feedback"]).read_text() for row in rows]
    assert pages[1] == page and ["Passed." in text for text in pages] == [True, True, False, True]
    assert openpyxl.load_workbook("marks/grades.xlsx").active.max_row == 5


def test_a_sheet_of_two_tasks_says_which_each_was_marked_against(perceptron):
    grade("four-dots", by_hand("a.csv"), out="marks")
    assert "marked against" not in sheet("marks")[0]
    grade("four-dots", by_hand("b.csv"), out="marks", tie="positive")
    assert ["tie positive" in row["marked against"] for row in sheet("marks")] == [False, True]


def test_a_late_table_is_added_though_it_was_saved_over_another(perceptron):
    tasks = exercise("hw", students=3, seed=7).assignments
    for task in tasks[:2]:
        by_hand("Book1.xlsx", list(zip(task.points, task.labels, strict=True)))
        done = perceptron("grade", "hw", "Book1.xlsx", "--out=marks")
    assert "Missing  Student 03\n" in done.out
    assert [(row["student"], row["result"]) for row in sheet("marks")] == [
        ("Student 01", "pass"),
        ("Student 02", "pass"),
        ("Student 03", "missing"),
    ]


def test_every_file_among_the_tables_is_marked_or_named(perceptron):
    tasks = exercise("hw", students=2, seed=7).assignments
    for task, name in zip(tasks, ["in/a.csv", "in/b.txt"], strict=True):
        by_hand(name, list(zip(task.points, task.labels, strict=True)))
    Path("in/note.txt").write_text("Sorry that it is late.")
    Path("in/scan.pdf").write_bytes(b"%PDF")
    for _ in range(2):  # nor do the results, in the same folder, hide the tables
        done = perceptron("grade", "hw", "in", "--out=in")
        assert done.status == 0 and "Passed   2 of 2" in done.out
        assert "note.txt; scan.pdf" in done.out
    assert [row["result"] for row in sheet("in")] == ["pass", "pass", "not marked", "not marked"]


def test_the_other_files_of_a_folder_are_named(perceptron):
    by_hand("ada/work.txt")
    Path("ada/data.csv").write_text("1,3,1\n2,1,-1\n")
    done = perceptron("grade", "four-dots", "ada", "--out=marks")
    assert done.status == 0 and "not marked: data.csv" in done.out
    assert sheet("marks")[0]["files not marked"] == "data.csv"


@needs_icarus
def test_hdl_may_follow_an_accepted_variant(hand_in):
    export("four-dots", "a", tie="positive", **FORMATS)
    export("four-dots", "b", tie="positive", overflow="wrap", **FORMATS)
    assert grade("four-dots", "a", **FORMATS).submissions[0].mistake == "tie"
    book = grade("four-dots", ["a", "b"], accept="tie", points=4, **FORMATS)
    assert [(one.score, one.mistake) for one in book.submissions] == [(4, None), (2, "wraps")]


@needs_icarus
def test_feedback_shows_none_of_the_teachers_paths(perceptron, hand_in):
    home = Path("my course/secret").absolute()
    hand_in("student.v", home / "in/a.v", "endmodule")
    hand_in("student.v", home / "in/b/top.v", "endmodule", '`include "c.vh"\nendmodule')
    hand_in("student.v", home / "shared/c.vh")
    hand_in("one_sample.py", home / "in/c.py", "score = ", "open(__file__ + 'x'); score = ")
    hand_in("one_sample.py", home / "in/d.csv")
    by_hand(str(home / "in/e.csv"), passes=2)
    for folder in home, Path("my course/secret"):
        options = {"include": folder / "shared", "out": "marks", "gradescope": "results.json"}
        grade("four-dots", sorted(folder.glob("in/*")), **options, **FORMATS)
        for page in Path("results.json"), *Path("marks/feedback").glob("*.html"):
            assert not re.search(r"secret|course|/tmp|submission/", page.read_text())


def test_gradescope_gets_a_score_and_the_feedback(perceptron):
    Path("c.csv").write_text("an essay")
    files = by_hand("a.csv"), by_hand("b.csv", misadds=3), "c.csv"
    perceptron("grade", "four-dots", *files, "--points=10", "--gradescope=results.json")
    results = json.loads(Path("results.json").read_text())
    right, slipped, unread = results["tests"]
    assert (right["score"], right["max_score"], unread["score"]) == (10, 10, 0)
    assert 9 < slipped["score"] < 10 and results["score"] == 10 + slipped["score"]
    assert "pass 1, sample 3 (line 4)" in slipped["output"] and "A teacher" in unread["output"]
    assert perceptron("grade", "four-dots", "--gradescope", *files).status == 2
    assert Path("a.csv").read_text().startswith("pass")


def test_json_is_the_summary(perceptron):
    files = by_hand("a.csv"), by_hand("b.csv", bias_step=0, passes=100)
    done = perceptron("grade", "four-dots", *files, "--json")
    assert done.json == json.loads(json.dumps(grade("four-dots", files).summary()))
    found = [(one["name"], one["passed"], one["mistake"]) for one in done.json["submissions"]]
    assert (done.status, found) == (
        1,
        [("a.csv", True, None), ("b.csv", False, "bias-not-updated")],
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("four-dots a.csv b.csv", "no file or folder b.csv"),
        ("nothing.csv a.csv", "nothing.csv"),
        ("four-dots a.csv --engine ghdl", "--engine applies"),
        ("four-dots a.csv --ports map.toml", "no file map.toml"),
        ("four-dots a.csv --time-limit 0", "--time-limit must"),
        ("four-dots a.csv --points -1", "--points must"),
        ("four-dots a.csv --accept wraps", "--accept"),
        ("four-dots a.csv --out a.csv", "is a file"),
        ("hw a.csv --rate 2", "Leave out --rate"),
    ],
)
def test_what_would_stop_everyone_is_refused_with_an_object(perceptron, arguments, words):
    by_hand("a.csv")
    if arguments.startswith("hw"):
        exercise("hw", students=1)
    done = perceptron("grade", *arguments.split(), "--json")
    assert done.status == 2 and words in done.err and words in done.json["error"]
    assert done.json["submissions"] == []
