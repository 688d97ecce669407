"""The submissions that the classroom's tests hand in."""

import shutil
from pathlib import Path

import pytest

from support import ROOT


@pytest.fixture
def hand_in(perceptron):
    """Copies right work of every kind here, and gives a way to hand in a changed copy."""
    for folder in Path(__file__).with_name("work"), ROOT / "tests/judge/designs/examples":
        shutil.copytree(folder, ".", dirs_exist_ok=True)
    shutil.copy(ROOT / "tests/judge/designs/student.v", ".")

    def changed(source, name, old="", new=""):
        text = Path(source).read_text()
        assert old in text
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text.replace(old, new))
        return name

    return changed
