"""A submission reaches nothing but its own files. All that it tries for is the test's own."""

import csv
import os
import socket
import subprocess
import sys
import textwrap
import time
import uuid
from pathlib import Path

import psutil
import pytest

from circuits import on
from perceptron_machine import InputError, ToolError, exercise, grade
from perceptron_machine.classroom import sandbox
from perceptron_sim import tools

FORMATS = {"input_format": "Q4.0", "weight_format": "Q8.0", "time_limit": 600}
READY = "assign weight_ready = 1;"
TABLE = "pass,sample,w0,w1,w2\n1,1,1,1,3\n"
VERILOG = [on("icarus", slow=False), on("verilator")]


def graded(*files, **options):
    return grade("four-dots", files, **options).submissions


def trying(name, *attempts):
    """Write right Python that first makes each attempt, and goes on if it is refused.

    The attempts are the body of a class, which is run as a definition.
    """
    text = "import contextlib, os, socket, subprocess, sys\nclass Attempts:\n"
    for attempt in attempts:
        text += f"  with contextlib.suppress(OSError):\n{textwrap.indent(attempt, '    ')}\n"
    Path(name).write_text(text + Path("one_sample.py").read_text())
    return name


@pytest.fixture
def notes(hand_in):
    """A file of the teacher's."""
    path = Path("notes.txt").absolute()
    path.write_text("00\n")
    return path


def test_python_cannot_import_a_classmate(hand_in):
    theirs = Path(hand_in("one_sample.py", "in/ada.py")).absolute()
    borrowing = "from ada import update as f\ndef update(w, x, y, rate): return f(w, x, y, rate)"
    Path("in/bob.py").write_text(borrowing)
    Path("in/eve.py").write_text(
        f"import sys\nclass A: sys.path += [{str(theirs.parent)!r}]\n{borrowing}"
    )
    ada, *others = graded(theirs, "in/bob.py", "in/eve.py")
    assert ada.passed and all("name 'f' is not defined" in one.reason for one in others)
    assert all(one.passed for one in graded("in/bob.py", "in/eve.py", trust=True))


@pytest.mark.parametrize("kind", ["Python", pytest.param("MyHDL", marks=pytest.mark.slow)])
def test_python_changes_no_file_outside_its_copy(notes, kind):
    attempts = [
        f"open({str(notes)!r}, 'w')",
        f"os.truncate({str(notes)!r}, 0)",
        f"os.chmod({str(notes)!r}, 0)",
        f"os.utime({str(notes)!r}, (0, 0))",
        f"os.symlink({str(notes)!r}, '.room')",  # which the marker itself writes
        f"os.link({str(notes)!r}, 'steps.txt')",
        f"os.remove({str(notes)!r})",
        "open(__file__ + '.new', 'w')",
    ]
    options = {}
    if kind == "MyHDL":
        Path("myhdl_our_ports.py").replace("one_sample.py")
        options = FORMATS
    work, before = trying("a.py", *attempts), notes.stat()
    (one,) = graded(work, **options)
    assert one.passed, one.reason
    assert notes.stat() == before and not Path("a.py.new").exists()


def test_a_myhdl_reply_runs_nothing_in_the_marker(notes):
    Path("myhdl_our_ports.py").replace("one_sample.py")
    attempt = (
        "import pickle\n"
        f"class Reply: __reduce__ = lambda self: (os.truncate, ({str(notes)!r}, 0))\n"
        "pickle.dumps = lambda _, reply=pickle.dumps(Reply()): reply"
    )
    (one,) = graded(trying("a.py", attempt), **FORMATS)
    assert notes.read_text() == "00\n" and one.passed


def test_python_reads_no_file_or_variable_of_the_teachers(notes, tmp_path):
    (tmp_path / "scratch").mkdir()
    attempts = [
        f"sys.exit(open({str(notes)!r}).read())",
        f"sys.exit(str(os.listdir({str(tmp_path / 'scratch')!r})))",  # where the others run
        "if 'COURSE_WORD' in os.environ: sys.exit()",
    ]
    line = [sys.executable, "-m", "perceptron_machine", "grade", "four-dots"]
    env = os.environ | {"COURSE_WORD": "swordfish", "TMPDIR": str(tmp_path / "scratch")}
    assert subprocess.run([*line, trying("a.py", *attempts)], env=env).returncode == 0
    assert not any((tmp_path / "scratch").iterdir())


@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
def test_python_has_no_network(hand_in, kind):
    with socket.socket(type=getattr(socket, kind)) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.setblocking(False)
        if kind == "SOCK_STREAM":
            listener.listen()
        attempt = f"s = socket.socket(type=socket.{kind}); s.connect({listener.getsockname()})"
        assert graded(trying("a.py", f"{attempt}; s.send(b'hello')"))[0].passed
        with pytest.raises(BlockingIOError):
            listener.accept() if kind == "SOCK_STREAM" else listener.recv(5)


def tagged(tag):
    return [p for p in psutil.process_iter(["cmdline"]) if tag in (p.info["cmdline"] or ())]


def assert_none_left(tag):
    _, alive = psutil.wait_procs(tagged(tag), timeout=5)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


def test_python_leaves_no_process(hand_in):
    tag = uuid.uuid4().hex
    sleeper = f"[sys.executable, '-c', 'import time; time.sleep(30)', '{tag}']"
    ways = "", "start_new_session=True", "process_group=0"
    assert graded(trying("a.py", *(f"subprocess.Popen({sleeper}, {w})" for w in ways)))[0].passed
    assert_none_left(tag)


def test_python_that_closes_its_output_and_runs_on_is_stopped(hand_in):
    work = trying("a.py", "import time; os.closerange(0, 100); time.sleep(600)")
    (one,) = graded(work, time_limit=2)
    assert "no answer in time" in one.reason


def test_a_marking_that_is_stopped_leaves_no_process(hand_in):
    tag = uuid.uuid4().hex
    orphan = f"os.system(sys.executable + \" -c 'import time; time.sleep(60)' {tag} &\")"
    work = trying("a.py", orphan, "import time; time.sleep(60)")
    line = [sys.executable, "-m", "perceptron_machine", "grade", "four-dots", work]
    with subprocess.Popen([*line, "--time-limit=600"]) as marking:
        while not tagged(tag):
            assert marking.poll() is None
            time.sleep(0.05)
        marking.terminate()
    assert_none_left(tag)


@pytest.mark.slow
def test_a_folder_of_python_may_use_libraries_and_write_beside_itself(hand_in):
    hand_in("one_sample.py", "ada/parts/rule.py", "def update", "def helper")
    Path("ada/main.py").write_text(
        "import numpy, pandas, matplotlib.pyplot as plt\n"
        "from parts.rule import helper\n"
        "class Plot: plt.plot([1, 2]); plt.savefig(__file__ + '.png')\n"
        "def update(w, x, y, rate): return Plot and helper(w, x, y, rate)\n"
    )
    (one,) = graded("ada", time_limit=600)
    assert one.passed, one.reason
    assert not Path("ada/main.py.png").exists()


@pytest.mark.parametrize("engine", VERILOG)
def test_verilog_cannot_include_a_classmate(hand_in, engine):
    theirs = Path(hand_in("student.v", "in/ada.v")).absolute()
    Path("in/bob.v").write_text('`include "ada.v"\n')
    Path("in/eve.v").write_text(f'`include "{theirs}"\n')
    for one in graded("in/bob.v", "in/eve.v", engine=engine, **FORMATS):
        assert one.reason.startswith(f"{one.name} does not compile"), one.reason


@pytest.mark.parametrize("engine", VERILOG)
def test_verilog_neither_reads_nor_empties_a_file_of_the_teachers(hand_in, notes, engine):
    attempts = f"""integer file; initial begin
        file = $fopen("{notes}", "r"); if (file) $finish;
        file = $fopen("{notes}", "w"); end"""
    (one,) = graded(hand_in("student.v", "a.v", READY, READY + attempts), engine=engine, **FORMATS)
    assert one.passed, one.reason
    assert notes.read_text() == "00\n"


@pytest.mark.slow
@pytest.mark.needs("ghdl")
def test_vhdl_cannot_empty_a_file_of_the_teachers(notes):
    head, begin, rest = Path("our_ports.vhd").read_text().partition("\nbegin")
    attempt = f'\nfile notes : std.textio.text open write_mode is "{notes}";'
    Path("a.vhd").write_text(head + attempt + begin + rest)
    right, wrong = graded("our_ports.vhd", "a.vhd", **FORMATS)
    assert right.passed and "cannot open" in wrong.reason
    assert notes.read_text() == "00\n"


@pytest.mark.needs("iverilog")
def test_a_memory_is_filled_from_its_own_folder_or_an_include_folder(hand_in):
    ready = 'reg m [0:0]; initial $readmemh("one.mem", m); assign weight_ready = m[0];'
    for name in "ada/top.v", "bob/top.v", "eve.v":
        hand_in("student.v", name, READY, ready)
    Path("ada/one.mem").write_text("1\n")
    Path("one.mem").write_text("1\n")
    Path("bob/one.mem").symlink_to("../ada/one.mem")
    assert [one.passed for one in graded("ada", "bob", "eve.v", **FORMATS)] == [True, False, False]
    assert graded("eve.v", include="ada", **FORMATS)[0].passed


@pytest.mark.needs("iverilog")
def test_an_include_folder_is_shared_and_so_may_hold_no_submission(hand_in):
    hand_in("student.v", "shared/all.vh")
    Path("a.v").write_text('`include "all.vh"\n')
    assert graded("a.v", include="shared", **FORMATS)[0].passed
    with pytest.raises(InputError, match=r"which holds a\.v"):
        graded("a.v", include=".", **FORMATS)


@pytest.mark.needs("iverilog")
def test_links_and_file_lists_lead_to_no_classmate(hand_in):
    hand_in("student.v", "in/ada/rtl/top.v")
    for name in "bob", "cat", "dan":
        Path("in", name).mkdir()
    Path("in/bob/top.v").symlink_to("../ada/rtl/top.v")
    Path("in/cat/rtl").symlink_to("../ada/rtl")
    Path("in/dan/files.f").write_text("../ada/rtl/top.v")
    Path("in/eve").symlink_to("ada")
    files = "in/ada", "in/bob", "in/cat/rtl/top.v", "in/dan/files.f", "in/eve"
    assert [one.reason.partition(". ")[0] for one in graded(*files, **FORMATS)] == [
        "",
        "bob leads to top.v",
        "rtl is a link",
        "files.f leads to top.v",
        "eve is a link",
    ]
    assert graded("in/dan/files.f", trust=True, **FORMATS)[0].passed


@pytest.mark.needs("iverilog")
def test_a_port_map_that_is_a_link_is_not_followed(hand_in):
    Path("three_files/ports.toml").rename("theirs.toml")
    Path("three_files/ports.toml").symlink_to("../theirs.toml")
    (one,) = graded("three_files", input_format="Q4.0", weight_format="Q6.0")
    assert not one.passed


def test_a_table_that_is_a_link_to_its_key_fails(perceptron):
    exercise("hw", students=1)
    Path("in").mkdir()
    Path("in/a.csv").symlink_to(next(Path("hw/keys").absolute().glob("*.csv")))
    assert "is a link" in grade("hw", "in").submissions[0].reason


def test_the_cache_is_filled_outside_the_sandbox_and_closed_to_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PERCEPTRON_CACHE", str(tmp_path))
    write = "import sys; open(sys.argv[1] + '/made', 'a').write('once')"
    with sandbox.confined() as folder:
        entry = tools.cached("kind", [], lambda new: tools.run("python", ["-c", write, "."], new))
        assert tools.run("python", ["-c", write, str(entry)], folder, check=False).returncode
    assert (entry / "made").read_text() == "once"


@pytest.fixture(params=["Windows", "no Landlock", "nono_py", "pyseccomp"])
def no_sandbox(request, monkeypatch):
    if request.param == "Windows":
        on_windows = type("sys", (), {"platform": "win32"})
        why_unconfined = sandbox.why_unconfined

        def as_on_windows():
            with monkeypatch.context() as patch:
                patch.setattr(sandbox, "sys", on_windows)
                return why_unconfined()

        monkeypatch.setattr(sandbox, "why_unconfined", as_on_windows)
    elif request.param == "no Landlock":
        monkeypatch.setattr("nono_py.is_supported", lambda: False)
    else:
        monkeypatch.setitem(sys.modules, request.param, None)


def test_without_a_sandbox_tables_are_marked_and_programs_need_trust(perceptron, notes, no_sandbox):
    def results():
        with Path("marks/grades.csv").open(encoding="utf-8-sig") as file:
            return {row["name"]: row["result"] for row in csv.DictReader(file)}

    Path("t.csv").write_text(TABLE)
    files = trying("a.py", f"open({str(notes)!r}, 'w')"), "one_sample.py", "t.csv"
    done = perceptron("grade", "four-dots", *files, "--out=marks")
    assert done.status == 2 and "Not run  a.py; one_sample.py" in done.out
    assert (done.out + done.err).count("--trust") == 1 and notes.read_text()
    assert results() == {"t.csv": "fail", "a.py": "not marked", "one_sample.py": "not marked"}
    with pytest.raises(ToolError, match="trust=True"):
        graded("a.py")

    assert perceptron("grade", "four-dots", *files[:2], "--out=marks", "--trust").status == 0
    assert perceptron("grade", "four-dots", *files, "--out=marks", "--json").json["not_run"]
    assert results()["a.py"] == "pass" and not notes.read_text()
