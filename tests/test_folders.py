"""The writer of folders: no command costs a user a file, and a failure changes nothing."""

import os
import stat
from pathlib import Path

import pytest

import perceptron_machine as pm
from perceptron_machine.folders import OutputFolder
from perceptron_model.files import whole_file

BOARD = "--board=icebreaker", "--bus=wishbone"


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "name", ["perceptron.v", "perceptron_tb.v", "perceptron_stimulus.txt", "README.md"]
)
def test_an_export_stops_at_a_file_that_was_edited(name, perceptron):
    perceptron("export", "or", "--out=hdl")
    edited = Path("hdl", name)
    edited.write_text(edited.read_text() + "\n// mine\n")
    before = contents("hdl")
    stopped = perceptron("export", "and", "--out=hdl")
    assert stopped.status == 2 and name in stopped.err and "--force" in stopped.err
    assert contents("hdl") == before
    assert perceptron("export", "and", "--out=hdl", "--force").status == 0
    assert "mine" not in edited.read_text()
    assert perceptron("export", "or", "--out=hdl").status == 0


@pytest.mark.slow
@pytest.mark.parametrize("name", ["board/board.pcf", "perceptron.c"])
def test_an_export_does_not_remove_a_file_that_was_edited(name, perceptron):
    assert perceptron("export", "or", "--out=hdl", *BOARD).status == 0
    edited = Path("hdl", name)
    edited.write_text(edited.read_text() + "\n")
    before = contents("hdl")
    assert perceptron("export", "or", "--out=hdl").status == 2
    assert contents("hdl") == before
    assert perceptron("export", "or", "--out=hdl", "--force").status == 0
    assert not edited.exists()


def test_an_export_keeps_a_testbench_that_the_user_wrote(perceptron):
    perceptron("export", "or", "--out=hdl")
    Path("hdl/perceptron_tb.vhd").write_text("-- mine")
    assert perceptron("export", "or", "--out=hdl", "--lang=vhdl").status == 2
    assert Path("hdl/perceptron_tb.vhd").read_text() == "-- mine"


@pytest.mark.parametrize("force", [[], ["--force"]])
def test_an_export_never_overwrites_its_data(force, perceptron):
    perceptron("export", "or", "--out=.")
    Path("perceptron_weights.txt").write_text("1,3,up\n2,1,down\n")
    printed = perceptron("export", "perceptron_weights.txt", "--out=.", *force)
    assert printed.status == 2 and "would overwrite the input" in printed.err
    assert Path("perceptron_weights.txt").read_text() == "1,3,up\n2,1,down\n"


def test_without_its_record_a_folder_is_the_users(perceptron):
    perceptron("export", "or", "--out=hdl")
    Path("hdl/.perceptron-files.json").write_text("[cut")
    assert perceptron("export", "and", "--out=hdl", "--core=serial").status == 2
    assert perceptron("export", "or", "--out=hdl").status == 0  # the same bytes are no loss


@pytest.mark.parametrize(
    ("failure", "status"), [(PermissionError(13, "Access is denied"), 2), (KeyboardInterrupt, 130)]
)
def test_a_locked_file_or_ctrl_c_leaves_the_folder_as_it_was(
    failure, status, perceptron, monkeypatch
):
    perceptron("export", "or", "--out=hdl")
    before, replace = contents("hdl"), os.replace

    def replace_all_but_one(source, target):
        if Path(target).name == "perceptron_results.txt" and Path(source).read_bytes() != kept:
            raise failure
        replace(source, target)

    kept = Path("hdl/perceptron_results.txt").read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace_all_but_one)
        printed = perceptron("export", "movies", "--out=hdl", "--lang=vhdl")
    assert printed.status == status and contents("hdl") == before
    assert status != 2 or "another program has it open" in printed.err
    assert perceptron("export", "movies", "--out=hdl").status == 0


def test_a_sheet_that_is_open_stops_the_marking_before_it_starts(perceptron, monkeypatch):
    perceptron("run", "four-dots", "--engine=fixed", "--trace=a.csv")
    perceptron("grade", "four-dots", "a.csv", "--out=marks")
    plain_open = Path.open

    def open_unless_locked(path, mode="r", *more, **keywords):
        if path.name == "grades.xlsx" and mode != "rb":
            raise PermissionError(13, "Permission denied")
        return plain_open(path, mode, *more, **keywords)

    monkeypatch.setattr(Path, "open", open_unless_locked)
    printed = perceptron("grade", "four-dots", "a.csv", "--out=marks")
    assert printed.status == 2 and "has it open" in printed.err and "PASS" not in printed.out


def test_an_output_is_not_made_in_a_private_folder(tmp_path):
    """On Windows it would keep that folder's permissions, which shut everyone else out."""
    (tmp_path / "plain").mkdir()
    with whole_file(tmp_path / "out.txt") as scratch:
        scratch.write_text("")
        modes = [stat.S_IMODE(path.stat().st_mode) for path in (scratch.parent, tmp_path / "plain")]
    assert modes[0] == modes[1]


@pytest.mark.slow
@pytest.mark.needs("yosys", "nextpnr-ice40", "icepack")
def test_a_bitstream_stays_until_the_next_is_ready(tmp_path):
    def interrupt(step):
        raise KeyboardInterrupt

    (tmp_path / "perceptron.bin").write_bytes(b"mine")
    with pytest.raises(pm.InputError, match="your own work"):
        pm.build("or", "icestick", tmp_path, progress=interrupt)
    pm.build("or", "icestick", tmp_path, force=True)
    before = contents(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        pm.build("and", "icestick", tmp_path, progress=interrupt)
    assert contents(tmp_path) == before
    assert pm.flash(tmp_path, dry_run=True)[-1].endswith("perceptron.bin")


@pytest.mark.slow
@pytest.mark.needs("yosys", "nextpnr-ice40", "icepack")
def test_a_build_removes_only_its_own_earlier_bitstream(tmp_path):
    OutputFolder(tmp_path).write({"perceptron.bit": b"for another board"})
    (tmp_path / "perceptron.fs").write_bytes(b"mine")
    pm.build("or", "icestick", tmp_path)
    assert {path.name for path in tmp_path.glob("perceptron.*")} == {
        "perceptron.bin",
        "perceptron.fs",
    }
