"""The designs that these tests judge, and a way to plant faults in them."""

import shutil
from pathlib import Path

import pytest


@pytest.fixture
def designs(perceptron):
    """Copies the designs into the current folder, and gives a way to plant a fault in one."""
    shutil.copytree(Path(__file__).with_name("examples"), ".", dirs_exist_ok=True)
    shutil.copy(Path(__file__).with_name("student.v"), ".")

    def plant(file, old, new):
        text = Path(file).read_text()
        assert old in text
        Path(file).write_text(text.replace(old, new))

    return plant
