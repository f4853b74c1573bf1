"""This module runs inside the tested project's interpreter, and notes which marked places each test reaches.

Marks are inserted only into the watched files, in memory, as they are imported. That costs next to nothing.
A mark is a look-up in a dictionary, which runs Python code only the first time that a test reaches it.
"""

import ast
import builtins
import json
import os
import sys
from importlib.machinery import SourceFileLoader
from typing import Any, Callable, Dict, Iterable, List, Optional, Tuple, cast

TEST_VARIABLE = "PATCHBAY_TEST"
IMPORTED_LINE = 0
"""A mark on this line says that a file was imported."""
PLANTED = "(planted)"
"""This takes the place of a test's id, to say that a mark exists whether or not anything reaches it."""
UNWATCHED_MARK = "?:0"
"""A test with this mark started a Python process that cannot be watched."""


class Marks(Dict[str, None]):
    """Marks holds the marks that the current test has reached. Looking up a new one adds it, and logs it."""

    def __init__(self, log_path: str) -> None:
        self._log_path = log_path
        self.test = os.environ.get(TEST_VARIABLE, "")  # In a subprocess, this is the test that started it.
        # The tests may replace these functions with mocks.
        self._open = os.open
        self._write = os.write
        self._close = os.close

    def __missing__(self, mark: str) -> None:
        self[mark] = None
        self.log(self.test, [mark])

    def log(self, test: str, marks: List[str]) -> None:
        quoted_test = test.replace("%", "%25").replace("\t", "%09").replace("\n", "%0A")
        lines = "".join("{}\t{}\n".format(quoted_test, mark) for mark in marks)
        file = self._open(self._log_path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        self._write(file, lines.encode("utf-8", "replace"))
        self._close(file)

    def begin(self, test: str) -> None:
        self.clear()
        self.test = test
        os.environ[TEST_VARIABLE] = test.replace("\0", "")[:4000]


marks: Optional[Marks] = None


def begin(test: str) -> None:
    """Attributes the marks that are reached from here on to this test."""
    if marks is not None:
        marks.begin(test)


def give_up_attribution() -> None:
    """Notes that marks cannot be attributed to tests, as when the tests run in other processes."""
    if marks is not None:
        marks.begin("")
        marks[UNWATCHED_MARK]


def install(order: Dict[str, Any]) -> None:
    """Makes Python insert marks into the watched files when it imports them.

    `order["watched"]` maps each file to the lines of the statements to mark, or to None for every branch.
    """
    global marks
    marks = Marks(order["marks"])
    cast(Any, builtins).__patchbay__ = marks

    def insert_marks(tree: ast.AST, path: str) -> None:
        if order["watched"][path] is None:
            marks.log(PLANTED, _mark_branches(tree, path))
        else:
            _mark_lines(tree, path, order["watched"][path])
        marks["{}:{}".format(path, IMPORTED_LINE)]

    rewrite_on_import(order["roots"], order["watched"], insert_marks)
    if None in order["watched"].values():
        _follow_subprocesses()


def rewrite_on_import(roots: List[str], paths: Iterable[str], rewrite: Callable[[ast.AST, str], None]) -> None:
    """Makes Python pass the syntax tree of each of these files through `rewrite`, before it compiles that file."""
    paths_by_file = {os.path.join(root, path): path for path in paths for root in roots}  # noqa: PTH118
    original_get_code = SourceFileLoader.get_code
    absolute_path = os.path.abspath  # The tests may replace it with a mock.

    def get_rewritten_code(loader: Any, name: str) -> Any:
        path = paths_by_file.get(absolute_path(loader.path))
        if path is None:
            return original_get_code(loader, name)
        tree = ast.parse(loader.get_data(loader.path), loader.path)
        rewrite(tree, path)
        return compile(ast.fix_missing_locations(tree), loader.path, "exec", dont_inherit=True)

    cast(Any, SourceFileLoader).get_code = get_rewritten_code


def _mark_lines(tree: ast.AST, path: str, lines: List[int]) -> None:
    """Inserts a mark before each statement that starts on one of these lines."""
    for block, first in _blocks(tree):
        for index in reversed(range(first, len(block))):
            statement = block[index]
            must_come_first = getattr(statement, "module", "") == "__future__"
            if statement.lineno in lines and not must_come_first:
                _insert_mark(block, index, "{}:{}".format(path, statement.lineno))


def _mark_branches(tree: ast.AST, path: str) -> List[str]:
    """Inserts a mark at the start of each block within a function, and after each block, which may have returned."""
    functions = [node for node in ast.walk(tree) if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))]
    # A nested function's blocks are also found through the function around it, and must be marked only once.
    blocks_by_id = {id(block): (block, first) for function in functions for block, first in _blocks(function)}
    planted = []
    for block, first in blocks_by_id.values():
        for index in reversed(range(first, len(block))):
            if index == first or hasattr(block[index - 1], "body"):
                mark = "{}:{}.{}".format(path, block[index].lineno, block[index].col_offset)
                _insert_mark(block, index, mark)
                planted.append(mark)
    return planted


def _blocks(tree: ast.AST) -> List[Tuple[List[ast.stmt], int]]:
    """Returns each list of statements, with the index of its first statement that is not a docstring."""
    blocks = []
    for node in ast.walk(tree):
        first = 1 if _has_docstring(node) else 0
        for field in ("body", "orelse", "finalbody"):
            block = getattr(node, field, None)
            if isinstance(block, list):
                blocks.append((block, first))
    return blocks


def _has_docstring(node: ast.AST) -> bool:
    if not isinstance(node, (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)):
        return False
    return ast.get_docstring(node, clean=False) is not None


def _insert_mark(block: List[ast.stmt], index: int, mark: str) -> None:
    statement = ast.parse("__patchbay__[{!r}]".format(mark)).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, block[index])
    block.insert(index, statement)


def _follow_subprocesses() -> None:
    """Keeps the probe on the path of each Python that a test starts, or else notes that it cannot be watched."""
    probe_folder = os.path.dirname(__file__)  # noqa: PTH120

    def audit(event: str, details: Any) -> None:
        if event != "subprocess.Popen":
            return
        _, arguments, _, env = details
        skips_the_probe = isinstance(arguments, list) and any(flag in arguments[1:4] for flag in ("-I", "-E", "-S"))
        variables = os.environ if env is None else env
        if skips_the_probe or "PATCHBAY_ORDER" not in variables:
            cast(Marks, marks)[UNWATCHED_MARK]
        elif probe_folder not in variables.get("PYTHONPATH", ""):
            variables["PYTHONPATH"] = os.pathsep.join(filter(None, [variables.get("PYTHONPATH"), probe_folder]))

    if hasattr(sys, "addaudithook"):  # Python has had it since 3.8.
        sys.addaudithook(audit)
    else:
        give_up_attribution()


def read_order() -> Dict[str, Any]:
    with open(os.environ["PATCHBAY_ORDER"], encoding="ascii") as file:  # noqa: PTH123
        return cast(Dict[str, Any], json.load(file))
