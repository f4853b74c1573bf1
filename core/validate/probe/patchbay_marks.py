"""Runs inside the tested project's interpreter, and notes which marked places each test reaches.

Only the watched files are changed, as they are imported and never on the disk, so it costs next to nothing.
A mark is a look-up in a dictionary, which calls Python only the first time in each test.
"""

import ast
import builtins
import json
import os
import sys
from importlib.machinery import SourceFileLoader
from typing import Any, Dict, List, Optional, Tuple, cast

TEST = "PATCHBAY_TEST"
LOADED = 0
"""The line of the mark that says that a file was imported."""
PLANTED = "(planted)"
"""In place of a test: the mark exists, whether or not anything reaches it."""
BLIND = "?"
"""The file of the mark that says that a test started a Python which cannot be watched."""


class Marks(Dict[str, None]):
    def __init__(self, log: str) -> None:
        self._log = log
        self.test = os.environ.get(TEST, "")  # In a subprocess, the test that started it.
        self._open = os.open, os.write, os.close  # The tests may replace them.

    def __missing__(self, mark: str) -> None:
        self[mark] = None
        self.log(self.test, [mark])

    def log(self, test: str, marks: List[str]) -> None:
        opening, write, close = self._open
        test = test.replace("%", "%25").replace("\t", "%09").replace("\n", "%0A")
        file = opening(self._log, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        write(file, "".join("{}\t{}\n".format(test, mark) for mark in marks).encode("utf-8", "replace"))
        close(file)

    def begin(self, test: str) -> None:
        self.clear()
        self.test = test
        os.environ[TEST] = test.replace("\0", "")[:4000]


marks: Optional[Marks] = None


def begin(test: str) -> None:
    if marks is not None:
        marks.begin(test)


def cannot_tell() -> None:
    """The tests run in other processes, where nobody says which is which."""
    if marks is not None:
        marks.begin("")
        marks[BLIND + ":0"]


def install(order: Dict[str, Any]) -> None:
    """`watched` maps each file to the lines of the statements to mark, or to None for every branch."""
    global marks
    marks = cast(Any, builtins).__patchbay__ = Marks(order["marks"])
    watched = {os.path.join(root, path): path for root in order["roots"] for path in order["watched"]}  # noqa: PTH118
    get_code, absolute = SourceFileLoader.get_code, os.path.abspath

    def marked_code(loader: Any, name: str) -> Any:
        path = watched.get(absolute(loader.path))
        if path is None:
            return get_code(loader, name)
        tree = ast.parse(loader.get_data(loader.path), loader.path)
        if order["watched"][path] is None:
            marks.log(PLANTED, _mark_branches(tree, path))
        else:
            _mark_lines(tree, path, order["watched"][path])
        marks["{}:{}".format(path, LOADED)]
        return compile(ast.fix_missing_locations(tree), loader.path, "exec", dont_inherit=True)

    cast(Any, SourceFileLoader).get_code = marked_code
    if None in order["watched"].values():
        _follow_subprocesses()


def _mark_lines(tree: ast.AST, path: str, lines: List[int]) -> None:
    for block, first in _blocks(tree):
        for at in reversed(range(first, len(block))):
            if block[at].lineno in lines and getattr(block[at], "module", "") != "__future__":
                _insert(block, at, "{}:{}".format(path, block[at].lineno))


def _mark_branches(tree: ast.AST, path: str) -> List[str]:
    """Within functions: the start of each block, and what follows a block, which may have returned."""
    functions = [node for node in ast.walk(tree) if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))]
    planted = []
    for block, first in {id(each[0]): each for function in functions for each in _blocks(function)}.values():
        for at in reversed(range(first, len(block))):
            if at == first or hasattr(block[at - 1], "body"):
                planted.append("{}:{}.{}".format(path, block[at].lineno, block[at].col_offset))
                _insert(block, at, planted[-1])
    return planted


def _blocks(tree: ast.AST) -> List[Tuple[List[ast.stmt], int]]:
    """Each list of statements, and where in it the first one stands that is no docstring."""
    documented = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
    return [
        (getattr(node, field), int(isinstance(node, documented) and ast.get_docstring(node, clean=False) is not None))
        for node in ast.walk(tree)
        for field in ("body", "orelse", "finalbody")
        if isinstance(getattr(node, field, None), list)
    ]


def _insert(block: List[ast.stmt], at: int, mark: str) -> None:
    statement = ast.parse("__patchbay__[{!r}]".format(mark)).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, block[at])
    block.insert(at, statement)


def _follow_subprocesses() -> None:
    """Keep the probe on the path of each Python that a test starts, or else note that the test went out of sight."""
    here = os.path.dirname(__file__)  # noqa: PTH120

    def audit(event: str, details: Any) -> None:
        if event != "subprocess.Popen":
            return
        _, arguments, _, env = details
        isolated = isinstance(arguments, list) and any(flag in arguments[1:4] for flag in ("-I", "-E", "-S"))
        given = os.environ if env is None else env
        if isolated or "PATCHBAY_ORDER" not in given:
            cast(Marks, marks)[BLIND + ":0"]
        elif here not in given.get("PYTHONPATH", ""):
            given["PYTHONPATH"] = os.pathsep.join(filter(None, [given.get("PYTHONPATH"), here]))

    getattr(sys, "addaudithook", lambda _: cannot_tell())(audit)


def read_order() -> Dict[str, Any]:
    with open(os.environ["PATCHBAY_ORDER"], encoding="ascii") as file:  # noqa: PTH123
        return cast(Dict[str, Any], json.load(file))
