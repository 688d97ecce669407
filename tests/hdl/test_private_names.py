"""Only conversion/ uses MyHDL's private names, so a new MyHDL can break only that folder."""

import ast

import pytest

from support import ROOT

PACKAGE = ROOT / "hdl/perceptron_hdl"


def private_names(source):
    """List the private attributes that the code uses, and its private imports from MyHDL."""
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Attribute):
            names.append(node.attr)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            paths = [f"{getattr(node, 'module', '')}.{alias.name}" for alias in node.names]
            names += [part for path in paths if "myhdl" in path for part in path.split(".")]
    return [name for name in names if name.startswith("_") and not name.endswith("__")]


def test_no_circuit_uses_a_private_name():
    for path in PACKAGE.rglob("*.py"):
        if path.parent.name != "conversion":
            assert not private_names(path.read_text(encoding="utf-8")), path


@pytest.mark.parametrize(
    "source",
    ["wire._name", "from myhdl import _block", "from myhdl._block import x", "import myhdl._util"],
)
def test_a_planted_private_name_is_found(source):
    assert private_names(source)
