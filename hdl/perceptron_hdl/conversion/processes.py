"""Rewrites a process's syntax tree before MyHDL converts it, so that the HDL reads well."""

from __future__ import annotations

import ast
import inspect
import textwrap
from collections.abc import Callable, Mapping
from functools import cache
from types import CodeType
from typing import Any

from .names import NameScope


@cache
def _source(code: CodeType) -> str:
    """Return a function's source, without its indentation."""
    return textwrap.dedent(inspect.getsource(code))


@cache
def variable_names(code: CodeType) -> list[str]:
    """List the names in a function's source as they first appear, without comprehensions'
    variables.

    Python's own list of local variables is not used, as its order and contents vary by version.
    """
    nodes = list(ast.walk(ast.parse(_source(code))))
    targets = (node.target for node in nodes if isinstance(node, ast.comprehension))
    bound = {part.id for loop in targets for part in ast.walk(loop) if isinstance(part, ast.Name)}
    found = [node for node in nodes if isinstance(node, ast.Name | ast.arg)]
    found.sort(key=lambda node: (node.lineno, node.col_offset))
    names = (node.id if isinstance(node, ast.Name) else node.arg for node in found)
    return [name for name in dict.fromkeys(names) if name not in bound]


def syntax_tree(
    function: Callable[..., Any], names: NameScope, fixed: Mapping[int, int]
) -> ast.Module:
    """Return the tidied syntax tree of a process, for MyHDL to convert.

    `names` holds the names in use in the module, and any variable that clashes is renamed. `fixed`
    maps the `id` of each signal that never changes to its value.
    """
    code = function.__code__
    cells = (cell.cell_contents for cell in function.__closure__ or ())
    values = function.__globals__ | dict(zip(code.co_freevars, cells, strict=True))
    variables = {name: names.free(name, "variable") for name in code.co_varnames}
    tree: Any = ast.parse(_source(code))
    _keep_comments(tree, _source(code).splitlines())
    _Tidier(values, variables).visit(tree)
    known = {name: fixed.get(id(values[name]), values[name]) for name in code.co_freevars}
    _Conditions({name: bool(v) for name, v in known.items() if isinstance(v, int)}).visit(tree)
    tree.sourcefile, tree.lineoffset = code.co_filename, code.co_firstlineno - 1
    return ast.fix_missing_locations(tree)  # type: ignore[no-any-return]


def _keep_comments(tree: ast.Module, lines: list[str]) -> None:
    """Turn the comment lines above each statement into a string, which MyHDL writes as a
    comment.
    """

    def with_comment(statement: ast.stmt) -> list[ast.stmt]:
        first = last = statement.lineno - 1
        while lines[first - 1].lstrip().startswith("#"):
            first -= 1
        if first == last or lines[last].lstrip().startswith("elif"):
            return [statement]
        text = "\n".join(line.lstrip(" #") for line in lines[first:last])
        return [ast.Expr(ast.Constant(text)), statement]

    for node in list(ast.walk(tree.body[0])):
        for part in ("body", "orelse"):
            statements = getattr(node, part, None)
            if isinstance(statements, list):
                setattr(node, part, [new for old in statements for new in with_comment(old)])


class _Tidier(ast.NodeTransformer):
    """A rewriter that renames a process's variables, and works out its constant expressions."""

    def __init__(self, values: Mapping[str, Any], variables: Mapping[str, str]) -> None:
        self.values, self.variables = values, variables

    def visit_Name(self, node: ast.Name) -> ast.AST:
        node.id = self.variables.get(node.id, node.id)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        """Replace a constant index or slice bound with its value: `x[BITS - 1]` becomes `x[7]`."""
        if isinstance(node.slice, ast.Slice):
            lower, upper = node.slice.lower, node.slice.upper
            node.slice.lower = lower and self._number(lower)
            node.slice.upper = upper and self._number(upper)
        else:
            node.slice = self._number(node.slice)
        return self.generic_visit(node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        """Turn the length of a shift into a plain number, and drop a shift by 0."""
        if isinstance(node.op, ast.LShift | ast.RShift):
            node.right = self._number(node.right)
            if isinstance(node.right, ast.Constant) and node.right.value == 0:
                return self.visit(node.left)  # type: ignore[no-any-return]
        return self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        """Replace the constant sum in a test such as `x == FIRST + 1` with its value.

        MyHDL would wrongly write the sum as -1 in a `case` statement.
        """
        if isinstance(node.ops[0], ast.Eq) and isinstance(node.comparators[0], ast.BinOp):
            node.comparators[0] = self._number(node.comparators[0])
        return self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        """Rewrite `y.next = a * 1` as `y.next = a`, and flag that `a` must be extended to fit `y`.

        Circuits in this package write `* 1` to ask for an explicit sign or zero extension in HDL.
        """
        match node.value:
            case ast.BinOp(word, ast.Mult(), ast.Constant(1)):
                node.value = word
                node.extends = True  # type: ignore[attr-defined]
        return self.generic_visit(node)

    def _number(self, node: ast.expr) -> ast.expr:
        """Return an expression's value if it has only constants, and else the expression itself."""
        names = [part.id for part in ast.walk(node) if isinstance(part, ast.Name)]
        if any(n in self.variables or type(self.values.get(n)) is not int for n in names):
            return node
        code = compile(ast.Expression(node), "<bit position>", "eval")
        return ast.Constant(eval(code, {name: self.values[name] for name in names}))


class _Conditions(ast.NodeTransformer):
    """A rewriter that removes conditions whose value is fixed, and branches that can never run.

    One process can then serve several designs. For example, `has_bias` is a Python bool, so it does
    not appear in the HDL of `if has_bias and ...`.
    """

    def __init__(self, known: Mapping[str, bool]) -> None:
        self.known = known

    def _truth(self, node: ast.AST) -> bool | None:
        """Return whether a condition holds, or None if that depends on a signal."""
        if isinstance(node, ast.Constant):
            return bool(node.value)
        return self.known.get(node.id) if isinstance(node, ast.Name) else None

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        truth = self._truth(node.operand)
        if isinstance(node.op, ast.Not) and truth is not None:
            return ast.Constant(not truth)
        return node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        self.generic_visit(node)
        # One True settles an `or`, and one False an `and`.
        deciding = isinstance(node.op, ast.Or)
        if any(self._truth(value) is deciding for value in node.values):
            return ast.Constant(deciding)
        node.values = [value for value in node.values if self._truth(value) is None]
        if not node.values:
            return ast.Constant(not deciding)
        return node if len(node.values) > 1 else node.values[0]

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        self.generic_visit(node)
        truth = self._truth(node.test)
        if truth is None:
            return node
        return node.body if truth else node.orelse

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        truth = self._truth(node.test)
        if truth is None:
            node.body = node.body or [ast.Pass()]
            return node
        return node.body if truth else node.orelse
