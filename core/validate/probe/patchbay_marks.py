"""Runs inside the tested project's interpreter, and notes which marked places each test reaches.

Only the few watched files are changed, as they are imported and never on the disk, so it costs next to nothing.
A mark is a look-up in a dictionary, which calls Python only the first time in each test.
"""

import ast
import builtins
import json
import os
import sys
from importlib.machinery import SourceFileLoader
from typing import Any, Dict, List, Optional, cast

TEST = "PATCHBAY_TEST"
LOADED = 0
"""The line of the mark that says that a file was imported."""
BLIND = "?"
"""The file of the mark that says that a test started a Python which cannot be watched."""


class Marks(Dict[str, None]):
    def __init__(self, log: str) -> None:
        self._log = log
        self.test = os.environ.get(TEST, "")  # In a subprocess, the test that started it.
        self._open = os.open, os.write, os.close  # The tests may replace them.

    def __missing__(self, mark: str) -> None:
        self[mark] = None
        opening, write, close = self._open
        file = opening(self._log, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        write(
            file,
            (self.test.replace("%", "%25").replace("\t", "%09").replace("\n", "%0A") + "\t" + mark + "\n").encode(
                "utf-8", "replace"
            ),
        )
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
    """`watched` maps each file to the lines of the statements to mark, or to None for the start of each function."""
    global marks
    marks = cast(Any, builtins).__patchbay__ = Marks(order["marks"])
    watched = {os.path.join(root, path): path for root in order["roots"] for path in order["watched"]}  # noqa: PTH118
    get_code, absolute = SourceFileLoader.get_code, os.path.abspath

    def marked_code(loader: Any, name: str) -> Any:
        path = watched.get(absolute(loader.path))
        if path is None:
            return get_code(loader, name)
        tree = ast.parse(loader.get_data(loader.path), loader.path)
        _mark(tree, path, order["watched"][path])
        marks["{}:{}".format(path, LOADED)]
        return compile(ast.fix_missing_locations(tree), loader.path, "exec", dont_inherit=True)

    cast(Any, SourceFileLoader).get_code = marked_code
    if None in order["watched"].values():
        _follow_subprocesses()


def _mark(tree: ast.AST, path: str, lines: Optional[List[int]]) -> None:
    def mark(line: int, beside: ast.stmt) -> ast.stmt:
        statement = ast.parse("__patchbay__[{!r}]".format("{}:{}".format(path, line))).body[0]
        for node in ast.walk(statement):
            ast.copy_location(node, beside)
        return statement

    for node in list(ast.walk(tree)):
        function = isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))
        documented = isinstance(node, (ast.Module, ast.ClassDef)) or function
        for field in ("body", "orelse", "finalbody"):
            body = getattr(node, field, None)
            if not isinstance(body, list) or not body:
                continue
            first = int(documented and ast.get_docstring(cast(Any, node), clean=False) is not None)
            if lines is None and function:
                body.insert(first, mark(cast(Any, node).lineno, body[min(first, len(body) - 1)]))
            for at in reversed(range(first, len(body))) if lines else ():
                if body[at].lineno in (lines or ()) and getattr(body[at], "module", "") != "__future__":
                    body.insert(at, mark(body[at].lineno, body[at]))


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
