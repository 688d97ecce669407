"""`exercise`: tasks as asked for, files kept apart, and handed-in tables found and marked."""

import csv
import shutil
from pathlib import Path

import openpyxl
import pytest

from perceptron_machine import InputError, analyze, diff, exercise, grade, run
from perceptron_machine.classroom.exercises.folder import is_exercise, read_exercise
from perceptron_machine.classroom.exercises.students import class_list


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


def test_two_students_may_share_a_name_and_ids_reach_the_sheet():
    Path("a.csv").write_text("Student ID,Name\n007,Sam Lee\n008,Sam Lee\n009,Sam Lee\n")
    made = exercise("hw", names="a.csv")
    book = grade("hw", "hw/keys/02-sam-lee.csv", out="marks", points=4)
    assert book.missing == ["Sam Lee, 007", "Sam Lee, 009"] and read_exercise("hw") == made
    rows = list(openpyxl.load_workbook("marks/grades.xlsx").active.values)
    assert [row[1:5] for row in rows[:3]] == [
        ("student", "id", "result", "score"),
        ("Sam Lee", "008", "pass", 4),
        ("Sam Lee", "007", "missing", None),
    ]
    assert len(exercise("plain", names=["Sam Lee", "Sam Lee"]).assignments) == 2
    Path("a.csv").write_text("Name;ID\nByron, Ada;1\nAlan;1\n")
    with pytest.raises(InputError, match="ID '1' twice"):
        exercise("other", names="a.csv")


def test_a_table_is_matched_by_its_code_or_its_points_or_its_name():
    made = exercise("hw", names=["s1041", "s1042", "s1043"], seed=0)
    rows = filled_in("hw/students/02-s1042.csv")
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([int(c) if str(c).lstrip("-").isdigit() else c or None for c in row])
    book.save("Book1.xlsx")
    bare = [[row[0], row[1], *row[5:]] for row in rows[1:]]
    for name in "Book1.xlsx", save(rows[1:], "a.csv", ";"), save(bare, "hw1_S1042 (2).csv"):
        (one,) = grade(made, name).submissions
        assert (one.result, one.student) == ("pass", "s1042")
    for name, words in (
        (save(bare, "answer.csv"), "neither the code nor the points"),
        (save(rows, "01-s1041.csv"), "another student's task"),
        (save(rows[1:], "s1043.csv"), "another student's task"),
    ):
        (one,) = grade(made, name).submissions
        assert one.result == "review" and words in one.reason
    assert grade(exercise("other", students=1), "Book1.xlsx").submissions[0].result == "review"


def test_a_moodle_download_is_a_class(perceptron):
    Path("a.csv").write_text("Surname,First name\nByron,Ada\nHopper,Grace\nTuring,Alan\n")
    ada, grace, _ = exercise("hw", names="a.csv").assignments
    for name, task in ("Ada Byron", ada), ("Grace Hopper", grace), ("Alan Turing", ada):
        folder = Path(f"in/{name}_4711_assignsubmission_file")
        folder.mkdir(parents=True)
        shutil.copy(f"hw/{task.files['key']}", folder / f"{task.stem}.csv")
    book = grade("hw", "in")
    assert [(one.student, one.result) for one in book.submissions] == [
        ("Byron, Ada", "pass"),
        ("Turing, Alan", "review"),
        ("Hopper, Grace", "pass"),
    ]
    shutil.copy(f"hw/{ada.files['key']}", "in/late.csv")
    for _ in range(2):
        students = [one.student for one in grade(ada.job, "in", out="in").submissions]
        assert students == ["Ada Byron", "Alan Turing", "Grace Hopper", None]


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
        assert [one.name for one in class_list(None, name)] == ["Student, A", "Student B"]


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
