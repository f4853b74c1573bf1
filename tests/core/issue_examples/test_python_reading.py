import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.home import Home
from core.issue_examples.python_reading import python_example
from core.issue_examples.reading import example_from_issue
from core.issue_examples.statements import statements_of
from core.repo.snapshot import EMPTY_TREE, Snapshot

PROJECT = {
    "src/calc/__init__.py": "from .ops import *\n",
    "src/calc/ops.py": "def half(number):\n    rounded_down = number // 2\n    return rounded_down\nclass Unit: pass\n",
    "src/calc/letters.py": "x = 1\n",
    "src/calc/deep/__init__.py": "class Table: pass\ndef data(): pass\n",
    "docs/use.rst": ">>> import calc as cc\n>>> from calc.letters import x\n>>> m = Unit('m')\n",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    empty = Snapshot(Home(tmp_path_factory.mktemp("home")), EMPTY_TREE)
    return empty.with_files({path: text.encode() for path, text in PROJECT.items()})


@pytest.fixture
def read(project):
    return lambda issue: python_example(f"Title\n{issue}", project)


def fenced(code):
    return f"\n```\n{code}\n```\n"


def claims(example):
    statements = statements_of(example)
    return [(each.code, each.reported, each.expected) for each in statements if each.reported or each.expected]


def test_sessions_build_on_each_other_and_keep_their_output(read):
    ipython = "IPython 8 is here.\n\nIn [1]: def f(n):\n   ...:     return half(n)\n\nIn [2]: %time f(3)\nOut[2]: 1"
    python = ">>> calc.__version__\n'1'\n>>> print f(5)\n2\n\nAnd this is worse than that:\n>>> f([1,\n2])\n"
    traceback = 'Traceback (most recent call last):\n  File "<stdin>", line 1, in <module>\ncalc.Refused: a list'
    assert read(fenced(ipython) + "and" + fenced(python + traceback)).script == (
        "from calc import half\ndef f(n):\n    return half(n)\nf(3)\n# reported: 1\nprint(f(5))\n# reported: 2\n"
        "f([1,\n2])\n# reported: Refused: a list\n"
    )


@pytest.mark.parametrize(
    "issue",
    [
        "```from calc import *\nhalf(3)```\nreturns `1`",
        "`import calc\nhalf(3)`\noutput: 1",
        "> >>> half(3)\n> 1",
        fenced("half(3)") + "prints\n\n> 1",
        fenced("half(3)\n>>> 1"),
        fenced("half(3)\n1"),
        fenced("half(3) -> 1"),
        fenced("half(3)\n# Output:\n# 1"),
        fenced("In [1]:\nimport calc\nhalf(3)\nOut[1]:\n1"),
    ],
)
def test_a_result_is_found_however_it_is_written(read, issue):
    assert claims(read(issue)) == [("half(3)", "1", "")]


def test_missing_names_come_from_the_project_its_docs_and_common_use(read):
    example = read(fenced("half(x * m, cc.half, Table(), np.pi, math.e, Decimal(1), data)"))
    assert example.script.splitlines()[:-1] == [
        "import calc as cc",
        "import math",
        "import numpy as np",
        "from calc import Unit, half",
        "from calc.deep import Table",
        "from calc.letters import x",
        "from decimal import Decimal",
        'm = Unit("m")',
    ]
    assert example.notes[-1] == "Nothing defines data."


@pytest.mark.parametrize(
    "other",
    [
        "A possible fix:" + fenced("calc.half = lambda n: n / 2"),
        "It does this:" + fenced("rounded_down = number // 2"),
        "In the class:" + fenced("def half(self):\n    return 1"),
        fenced("--- a/ops.py\n+++ b/ops.py\n@@ -1 +1 @@\n import os\n-a()\n+b()"),
        "I use it so:" + fenced("calc.half(my_size)"),
        "Versions" + fenced("calc: 1.0\npython: 3.9\nOS: Linux 5"),
        "Another library does this:" + fenced(">>> import operator\n>>> operator.truediv(3, 2)\n1.5"),
    ],
)
def test_what_is_no_example_is_left_out(read, other):
    assert read(fenced("import calc\ncalc.half(3)") + other).script == "import calc\ncalc.half(3)\n"


def test_a_name_is_bound_as_the_docs_bind_it_for_the_like_use(project):
    docs = b">>> from calc.letters import f\n>>> f + 1\n>>> f = Unit('f')\n>>> f(1)\n"
    documented = project.with_files({"README.md": docs})
    assert 'f = Unit("f")' in python_example("Title" + fenced("half(f(2))"), documented).script
    assert "from calc.letters import f" in python_example("Title" + fenced("half(f)"), documented).script


def test_code_that_does_not_use_the_project_is_no_example(read):
    assert read(fenced("import os\nos.getcwd()")) is None
    assert read("`half()` is slow, and `strict=True` does not help.") is None


@pytest.mark.parametrize(
    ("issue", "reported"),
    [
        (fenced("half(3)") + "This returns `1`, but it should be `1.5`.", "1"),
        (fenced("half(3)") + "I would expect the output `1.5` but instead I get `1`.", "1"),
        (fenced("half(3)") + "gives" + fenced("1") + "**Expected output**" + fenced("1.5"), "1"),
        (fenced("half(3)") + "### Expected behavior\n`1.5`", ""),
        (fenced("half(3)  # returns 1, should be 1.5"), "1"),
        (fenced("half(3)\n# expected: 1.5, got 1"), "1"),
        (fenced("half(3)\nOutput: 1\nExpected: 1.5"), "1"),
        (fenced(">>> half(3)\n1  # should be 1.5"), "1"),
        (fenced(">>> half(3)\n1") + "I would expect:" + fenced(">>> half(3)\n1.5"), "1"),
        ("Today `half(3)` gives `1` instead of `1.5`.", "1"),
        ("half(3) should be `1.5`", ""),
    ],
)
def test_a_plainly_stated_result_is_expected(read, issue, reported):
    assert claims(read(issue)) == [("half(3)", reported, "1.5")]


@pytest.mark.parametrize(
    "issue",
    [
        fenced("half(3)") + "It should not be `1`.",
        fenced("half(3)") + "It should be `1.5` or `2`.",
        fenced("half(3)") + "Maybe it should be `2`.",
        fenced("half(3)") + "It should be `2`?",
        fenced("half(3)") + "It should be `0.5` larger.",
        fenced("half(3)") + "It should return `float`.",
        fenced("half(3)") + "The divisor should be `2.0`.",
        fenced("half(3)") + "Also `half(5)` should be `2.5`.",
        fenced("half(3)") + "The code gets the operator wrong in the second line (it should be `a / 2`).",
        fenced("half(3)\nhalf(4)") + "It should be `1.5`.",
        fenced("half(4)\n# should be 1.5\nhalf(3)"),
        fenced("half(3)  # should be faster"),
        fenced("half(3)  # should be 1.5 in Python3"),
        fenced("half(3)  # should not be 1"),
        fenced("half(3)") + "## Expected behavior" + fenced("No error at all"),
        fenced("half(3)") + "I did not expect:" + fenced("1"),
    ],
)
def test_a_doubtful_result_is_not_expected(read, issue):
    assert [statement.expected for statement in statements_of(read(issue)) if statement.expected] == []


def test_a_traceback_belongs_to_the_statement_that_it_quotes_or_else_to_the_example(read):
    traceback = "Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\n    {}\nKeyError: 'id'"
    code = fenced("half({})\nhalf(2)")
    assert claims(read(code + fenced(traceback.format("half({})")))) == [("half({})", "KeyError: 'id'", "")]
    assert read(code + fenced(traceback.format("main()"))).reported_error == "KeyError: 'id'"


def test_each_test_of_a_test_file_is_run_as_a_statement(read):
    tests = "def test_a():\n    assert half(1)\ndef test_b(tmp_path): pass\nclass TestC:\n    def test_d(self): pass\n"
    example = read(fenced(tests + "if __name__ == '__main__':\n    pytest.main()"))
    assert example.script.splitlines()[-3:] == ["test_a()", 'run_test("test_b")', 'run_test("TestC.test_d")']


def test_a_named_block_that_the_code_imports_or_opens_is_a_file(read):
    files = "`rows.csv`:" + fenced("a,b") + fenced("# sizes.py\nSIZE = 3")
    example = read(files + fenced("import sizes\nhalf(sizes.SIZE, open('rows.csv'))"))
    assert example.files == {"rows.csv": "a,b\n", "sizes.py": "# sizes.py\nSIZE = 3\n"}


LINES = ["```", "import calc", ">>> calc.f(", "... )", "    pass", "if 1:", "# should be 1", "Output:", "", "x = '''"]
LINES += ["@a", "print 1", "Expected:", "KeyError: 1", "In [1]: 2", "from __future__ import annotations", "1 \\", "`"]


@given(st.lists(st.sampled_from(LINES), max_size=14))
def test_whatever_is_read_can_be_split(project, lines):
    issue = "\n".join(["Title", "```", "import calc", *lines])
    example = python_example(issue, project)
    assert example is None or (statements_of(example) and example_from_issue(issue, project))
