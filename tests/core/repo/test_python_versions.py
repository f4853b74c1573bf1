import ast

import pytest

from core.repo.languages import language_of
from core.repo.languages.python import read_any_version
from core.validate.branches import changed_branches

PYTHON = language_of("a.py")
NEWER = [
    "def add[T](a: T) -> T: pass",
    "async def add[\n    T: (int, str),  # why [\n    *Ts = *tuple[int],\n    **P = ...,\n](a): pass",
    "class Box[T = int]: pass",
    "type Pair = tuple[Later, Later]",
    "if a: type Pair[T] = (\n    T\n)",
    'x = f"{row["name"]!r:>{row["width"]}} {"\\n".join(f"{a}" for a in b)}"',
    'x = ("a"  # why\n     f"{\n    b  # why\n}")',
    "x = t'{a=} {b:>4}' rt'''\\d\n{c}'''",
    "try: pass\nexcept A, b.C: pass",
    "try: pass\nexcept* A, B: pass",
    "lazy import json\nlazy from os import path",
    "x = [*row for row in rows], {**a for a in b}",
]
FAULTY = [
    "def add[](a): pass",
    "def add[T, T](a): pass",
    "def add[1](a): pass",
    "def add[T(a): pass",
    "def add[T](a):\npass",
    "def add[T](a): pass\nreturn 1",
    "type Pair =",
    "type Pair",
    'x = f"{row["name"]!z}"',
    'x = f"{row["name"] +}"',
    'x = f"{row["name"]"',
    'x = t"{a}" "b"',
    't"{a}" = 1',
    "try: pass\nexcept A, B as error: pass",
    "x = [**a for a in b]",
    "print 'a'",
]


@pytest.mark.parametrize("line_ending", ["\n", "\r\n"])
@pytest.mark.parametrize("code", NEWER)
def test_newer_syntax_is_no_error_and_keeps_its_lines(code, line_ending):
    data = f"{code}\nlast = 1\n".replace("\n", line_ending).encode()
    assert PYTHON.new_syntax_error(b"x = 1\n", data) is None
    assert read_any_version(data).tree.body[-1].lineno == data.count(b"\n")


@pytest.mark.parametrize("before", [b"x = 1\n", b"type Old = int\n"])
@pytest.mark.parametrize("code", FAULTY)
def test_what_no_version_accepts_is_an_error(code, before):
    assert "line" in PYTHON.new_syntax_error(before, before + code.encode() + b"\n")


def test_an_error_below_newer_syntax_is_given_its_own_line():
    code = b"def add[T](a):\n    b = 1\n      return b\n"
    assert PYTHON.new_syntax_error(b"", code) == "unexpected indent (line 3)"


def test_code_that_only_resembles_newer_syntax_is_left_alone():
    old = 'type = lazy = 1\ntype in [1] == "type A = 1"  # def f[T]():\nx = [*a, *(b for b in c)], f"{a}"\n'
    tree = read_any_version(f"{old}x = t''\n".encode()).tree
    assert [ast.dump(node) for node in tree.body[:-1]] == [ast.dump(node) for node in ast.parse(old).body]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("def f[T: int](): pass", "def f[T: str](): pass"),
        ("x = t'a{b}'", "x = t'c{b}'"),
        ("x = t'{b}'", "x = f'{b}'"),
        ("def f[T]():\n    f'{a()}'", "def f[T]():\n    f'{b()}'"),
        ("def f[T = A]():\n    if a:\n        b\n    c", "def f[T = A]():\n    if a:\n        b\n        c"),
    ],
)
def test_different_programs_in_newer_syntax_stay_different(one, other):
    assert PYTHON.normalise(one.encode(), docstrings=False) != PYTHON.normalise(other.encode(), docstrings=False)


@pytest.mark.parametrize("statement", ["type size = int", "match a:\n            case {**size}: pass"])
def test_a_statement_that_makes_a_name_local_affects_every_call(statement):
    code = "def f(a):\n    if a:\n        {}\n    return size\n"
    branches = changed_branches(code.format("pass").encode(), code.format(statement).encode(), {"2.4", "3.8"})
    interpreter_reads_it = statement.startswith("match") or hasattr(ast, "TypeAlias")
    assert branches == (["2.4"] if interpreter_reads_it else None)
