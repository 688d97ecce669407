"""`exercise`: tasks as asked for, files kept apart, and handed-in tables found and marked."""

import csv
import shutil
from pathlib import Path

import openpyxl
import pytest

from perceptron_machine import InputError, analyze, diff, exercise, run
from perceptron_machine.classroom.exercises.folder import assignment_for, is_exercise, read_exercise
from perceptron_machine.classroom.exercises.students import class_list
from perceptron_machine.judge.diffing.marking import mark_trace


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def filled_in(path, bias_step=1):
    """A student's work, from nothing but the table that was handed out."""
    code, head, start, *rows = csv.reader(Path(path).read_text().splitlines())
    w, clean = [0, 0, 0], 0
    for k, row in enumerate(rows):
        x1, x2, y = map(int, row[2:5])
        score = w[0] + w[1] * x1 + w[2] * x2
        row[5:7] = score, "no"
        clean = clean * (k % 4 > 0) + (y * score > 0)
        if y * score <= 0:
            w = [w[0] + y * bias_step, w[1] + y * x1, w[2] + y * x2]
            row[6:] = "yes", *w
        if clean == 4:
            break
    return [code, head, start, *rows]


def save(rows, name, separator=","):
    with Path(name).open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    return name


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"separable": False, "corrections": (6, 9)},
        {"tie": "negative", "margin": 2, "rate": 0.5, "order": "shuffle", "init": "random"},
        {"no_bias": True, "tie": "positive", "inputs": 3, "points": 5, "order": "random"},
        {"init": "1,-2,0", "order": "reversed", "largest": 2, "corrections": 5},
    ],
)
def test_tasks_are_as_asked_and_the_engines_agree_with_the_keys(options):
    made = exercise("hw", students=5, seed=3, **options)
    assert len({frozenset(zip(t.points, t.labels, strict=True)) for t in made.assignments}) == 5
    fewest, most = {5: (5, 5), (6, 9): (6, 9), None: (4, 8)}[options.get("corrections")]
    for task in read_exercise("hw").assignments:
        result = run(task.job, engine="float", every_sample=True)
        assert fewest <= result.corrections <= most
        assert (result.outcome == "converged") == options.get("separable", True)
        assert max(abs(x) for point in task.points for x in point) <= options.get("largest", 4)
        compared = diff(f"hw/keys/{task.stem}.csv", result)
        assert compared.same and "weights" in compared.compared and not compared.notes
        for name in options.keys() & task.settings.keys() - {"init"}:
            assert task.settings[name] == options[name]
    assert analyze(task.job).separable == options.get("separable", True)
    assert [t.code for t in read_exercise("hw/keys").assignments] == [
        t.code for t in made.assignments
    ]


def test_a_seed_fixes_the_tasks_also_for_a_longer_list():
    def points(out, **options):
        return [task.points for task in exercise(out, **options).assignments]

    first = points("a", students=2, seed=0)
    assert first == points("a", students=2, seed=0) == points("b", students=3, seed=0)[:2]
    assert points("c", students=2, seed=1) != first


def test_with_no_seed_one_is_drawn_and_only_the_teacher_has_it(perceptron):
    flags = "--students=2", "--order=shuffle", "--json"
    first, second = (perceptron("exercise", *flags, "--out", out).json for out in ("a", "b"))
    assert first["seed"] != second["seed"] and read_exercise("a").seed == first["seed"]
    again = perceptron("exercise", *flags, "--out=c", "--seed", first["seed"]).json
    assert [task["task"] for task in again["tasks"]] == [task["task"] for task in first["tasks"]]
    perceptron("grade", "a", "a/students", "--out=marks")
    for path in *Path("a/students").iterdir(), *Path("marks/feedback").iterdir():
        assert str(first["seed"]) not in path.read_text()


def test_a_folder_keeps_the_keys_of_tasks_that_it_has_set():
    first = exercise("hw", names=["Ada", "Grace"]).assignments
    assert exercise("hw", names=["Ada", "Grace", "Alan"]).assignments[:2] == first
    for change in {"names": ["Ada"]}, {"names": ["Ada", "Grace", "Alan"], "seed": 1}:
        with pytest.raises(InputError, match="key would be lost"):
            exercise("hw", **change)
    exercise("hw", names=["Ada"], force=True)
    assert {path.stem for path in Path("hw/students").iterdir()} == {"01-ada"}


def test_the_command_keeps_keys_apart_and_names_as_text(perceptron):
    Path("class.csv").write_text('Class 3\n\nSurname;First name\r\n"<b>O";../Brien\nZoë;\n')
    tasks = perceptron("exercise", "--names=class.csv", "--out=hw", "--json").json["tasks"]
    assert [task["student"] for task in tasks] == ["<b>O, ../Brien", "Zoë"]
    handed_out = sorted(path.name for path in Path("hw/students").iterdir())
    assert handed_out == ["01-b-o-brien.csv", "01-b-o-brien.html", "02-zoë.csv", "02-zoë.html"]
    sheet = Path(tasks[0]["sheet"]).read_text()
    assert "&lt;b&gt;O" in sheet and tasks[0]["task"] in sheet
    assert "<td>yes" not in sheet + Path("hw/all-sheets.html").read_text()
    assert "<td>yes" in Path("hw/keys/all-keys.html").read_text()
    assert is_exercise("hw") and not is_exercise("hw/students")


def test_a_filled_in_table_is_not_overwritten():
    exercise("hw", students=1)
    table = Path(save(filled_in("hw/students/student-01.csv"), "hw/students/student-01.csv"))
    work = table.read_text()
    with pytest.raises(InputError, match="another folder"):
        exercise("hw", students=1)
    assert table.read_text() == work


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("", "either --students"),
        ("--students 1001", "1 to 1,000"),
        ("--students 2 --corrections 8-4", "no range"),
        ("--students 2 --corrections 20 --max-passes 4", "at most 12 corrections"),
        ("--students 2 --points 2 --not-separable", "any two points"),
        ("--students 2 --inputs 1 --largest 1", "only 3 different points"),
        ("--students 2 --max-passes 100", "at most 20"),
        ("--students 2 --init 1,2", "needs 3"),
        ("--students 99 --inputs 1 --points 2 --largest 1 --corrections 1-9", "of the 99 were"),
    ],
)
def test_an_impossible_request_is_refused(perceptron, options, words):
    done = perceptron("exercise", "--out=hw", "--seed=0", *options.split())
    assert done.status == 2 and words in done.err and not Path("hw").exists()


def test_a_name_that_is_there_twice():
    with pytest.raises(InputError, match="twice"):
        exercise("hw", names=["Student A", " student a"])


def test_handed_in_tables_are_found_and_marked():
    made = exercise("hw", names=["s1041", "s1042", "s1043"], seed=0)
    first, second, third = made.assignments
    rows = filled_in("hw/students/02-s1042.csv")
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([int(c) if str(c).lstrip("-").isdigit() else c or None for c in row])
    book.save("Book1.xlsx")
    padded = [row + [""] * (10 - len(row)) for row in rows]
    bare = [[row[0], row[1], *row[5:]] for row in rows[1:]]
    for name in (
        "Book1.xlsx",
        save(padded, "01-s1041.csv", ";"),  # the code outweighs the name
        save(rows[1:], "03-s1043.csv"),  # and so do the points
        save(bare, "hw1_S1042 (2).csv"),
    ):
        assert assignment_for(made, name) == second
        assert mark_trace(second.job, name)[0].passed
        assert not mark_trace(first.job, name)[0].passed
    with pytest.raises(InputError, match="neither the code nor the points"):
        assignment_for(made, save(bare, "answer.csv"))
    with pytest.raises(InputError, match="which is no task"):
        assignment_for(exercise("other", students=1, seed=9), "Book1.xlsx")
    slipped = save(filled_in("hw/students/03-s1043.csv", bias_step=0), "slipped.csv")
    assert mark_trace(third.job, slipped)[0].mistake == "bias-not-updated"
    untouched = mark_trace(third.job, "hw/students/03-s1043.csv")[0]
    assert untouched.fault.message == "The table is empty."


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [('exercise":1', 'exercise":2', "Upgrade"), ('"labels":[', '"labels":[1,', "damaged")],
)
def test_a_record_that_cannot_be_read(old, new, words):
    record = exercise("hw", students=1).folder / "keys/exercise.json"
    record.write_text(record.read_text().replace(old, new))
    with pytest.raises(InputError, match=words):
        read_exercise("hw")


def test_a_class_list_gives_only_its_names():
    Path("a.csv").write_text('Roll\nID;Name;Email\n7;"Student, A";a@x\n8;"Student\nB";b@x\n;;\n')
    book = openpyxl.Workbook()
    book.active.append(["Exported today"])
    sheet = book.create_sheet()
    for row in ["Name", "Group"], ["Student, A", 1], ["Student B", 2]:
        sheet.append(row)
    book.save("b.xlsx")
    for name in "a.csv", "b.xlsx":
        assert list(class_list(None, name)) == ["Student, A", "Student B"]


def test_an_exercise_that_replaces_another_gets_a_new_seed():
    exercise("hw", students=2, seed=0)
    assert exercise("hw", students=1, force=True).seed == 0  # which keeps the first task
    assert exercise("hw", students=2, points=5, force=True).seed != 0


def test_the_marks_of_two_exercises_do_not_mix(perceptron):
    for week in "w1", "w2":
        exercise(week, names=["Ada"])
    assert perceptron("grade", "w1", "w1/keys/01-ada.csv", "--out=marks").status == 0
    printed = perceptron("grade", "w2", "w2/keys/01-ada.csv", "--out=marks")
    assert printed.status == 2 and "other homework" in printed.err


def test_a_table_beside_the_sheet_is_marked_whatever_its_name(perceptron):
    exercise("hw", names=["Ada", "Alan"])
    Path("in").mkdir()
    shutil.copy("hw/keys/01-ada.csv", "in/ada.csv")
    perceptron("grade", "hw", "in", "--out=in")
    shutil.copy("hw/keys/02-alan.csv", "in/grades-alan.csv")
    shutil.copy("in/grades.xlsx", "in/grades-final.xlsx")
    shutil.copy("in/grades.csv", "in/grades-final.csv")
    book = perceptron("grade", "hw", "in", "--out=in", "--json").json
    assert [one["name"] for one in book["submissions"]] == ["ada.csv", "grades-alan.csv"]
