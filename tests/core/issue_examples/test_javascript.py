import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import InputError
from core.issue_examples.javascript.claims import stated_in_comment
from core.issue_examples.javascript.reading import javascript_example
from core.issue_examples.reading import example_from_issue
from core.issue_examples.statements import statements_of, written_example
from core.validate.example_claims import meets_expected, why_it_does_not_run
from core.validate.example_runs import TIMEOUT_ERROR, run_example
from tests.support.built_projects import built_project, changed, require_program, snapshot_with

SOURCE = """\
exports.half = (number) => Math.floor(number / 2);
exports.later = async (value) => value;
exports.fail = function fail() { throw new RangeError("too big"); };
"""
MANIFEST = {"name": "tiny-calc", "bin": {"calc": "cli.js"}, "scripts": {"test": "node --test"}}
PROJECT = {
    "package.json": json.dumps(MANIFEST),
    "index.js": SOURCE,
    "cli.js": 'console.log(require("./index.js").half(process.argv[2]));\n',
}


def read(home, issue):
    return example_from_issue(f"A title\n\n{issue}", snapshot_with(home, PROJECT))


def test_missing_imports_are_added_and_comments_become_claims(home):
    example = read(
        home, "```js\nhalf(3) // => 1, should be 1.5\ntinyCalc.half(4)\n//=> 2\n```\n```\nTypeError: no\n```"
    )
    assert example.script == (
        'import tinyCalc from "tiny-calc";\nimport { half } from "tiny-calc";\n'
        "half(3);\n// reported: 1\n// expected: 1.5\ntinyCalc.half(4);\n// reported: 2\n"
    )
    assert example.reported_error == "TypeError: no"


def test_a_session_of_the_repl_is_read_with_its_results(home):
    session = (
        "> const c = require('..')\nundefined\n> c.half(\n... 3)\n1\n> c.fail()\nUncaught RangeError: too big\n  at x"
    )
    statements = statements_of(read(home, f"```\n{session}\n```"))
    assert [(statement.code, statement.reported) for statement in statements] == [
        ("const c = require('tiny-calc');", ""),
        ("c.half(\n 3);", "1"),
        ("c.fail();", "RangeError: too big"),
    ]


@pytest.mark.parametrize(
    "comment", ["should be fast", "should be 1 or 2", "expected: [1, ...]", "should be 4?", "=> 4"]
)
def test_a_vague_comment_states_no_expected_result(comment):
    assert stated_in_comment(comment).expected == ""


def test_code_that_does_not_use_the_package_or_needs_a_compiler_is_no_example(home):
    assert read(home, "```js\nconsole.log(1)\n```") is None
    assert read(home, "```jsx\nhalf(<a />)\n```") is None
    with pytest.raises(InputError, match="Line 2"):
        written_example("half(1);\nhalf(;\n", "javascript")


LINES = [
    "```js",
    "```",
    "half(3)",
    "[1].map(half) // => 1",
    "> half(",
    "... 1)",
    "// é",
    "const a = {",
    "}",
    "if (a) b",
]


@pytest.fixture
def project(home):
    return snapshot_with(home, PROJECT)


@settings(max_examples=30)
@given(lines=st.lists(st.sampled_from(LINES), max_size=10))
def test_any_mixture_of_lines_gives_a_script_that_can_be_split_or_none(project, lines):
    example = javascript_example("\n".join(lines), project)
    assert example is None or statements_of(example)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    require_program("node")
    with built_project(tmp_path_factory.mktemp("javascript"), PROJECT) as project:

        def run(script, files=None, language="javascript", **options):
            example = written_example(script, language)
            return example, run_example(
                project.runner, changed(project.snapshot, files or {}), example, project.command, **options
            )

        yield run


def results(run):
    return [observation.result for observation in run.observations.values()]


def test_each_statement_has_its_result_whatever_the_earlier_ones_did(run):
    expected = {
        'import calc, { half as halve } from "tiny-calc";': "no result",
        'const { later, fail } = require("tiny-calc");': "no result",
        "fail();": "raises RangeError: too big",
        "const a = twice(halve(3));": "2",
        "function twice(x) { return 2 * x; }": "no result",
        "const a = await later({ b: [1] });": "{ b: [ 1 ] }",
        'console.log("a is", a);': "prints a is { b: [ 1 ] }",
        'void setTimeout(() => console.log("late"), 1);': "prints late\nundefined",
        "later(new Set([calc.half(8)]));": "Promise { Set(1) { 4 } }",
    }
    _, result = run("\n".join(expected))
    assert results(result) == list(expected.values())
    assert list(result.observations.values())[2].raised_at == "index.js:fail"


def test_a_patch_can_meet_the_expected_result(run):
    script = 'require("tiny-calc").half(3);\n// expected: 1.5\n'
    for source, is_met in ((SOURCE, False), (SOURCE.replace("Math.floor", ""), True)):
        example, result = run(script, {"index.js": source})
        [statement] = statements_of(example)
        assert meets_expected(statement, result.observations[statement.key]) is is_met


def test_a_statement_that_never_ends_is_stopped(run):
    _, result = run("while (true) {}\nawait new Promise(() => {});\n1;", statement_seconds=0.3)
    assert results(result) == [f"raises {TIMEOUT_ERROR}", f"raises {TIMEOUT_ERROR}", "1"]


def test_a_missing_package_makes_the_example_incomplete(run):
    assert "Cannot find module 'absent'" in why_it_does_not_run(*run('require("absent");'))


def test_a_shell_command_can_call_the_packages_program(run):
    assert results(run("calc 8", language="shell")[1]) == ["prints 4\nexit status 0"]


@pytest.mark.parametrize(
    ("scripts", "problem"),
    [({"build": "cp src/index.js dist"}, ""), ({}, "no script that builds"), ({"build": "true"}, "Cannot find module")],
)
def test_built_output_is_built_anew_or_else_the_example_does_not_run(run, scripts, problem):
    manifest = MANIFEST | {"main": "dist/index.js", "scripts": scripts}
    files = {"package.json": json.dumps(manifest), "index.js": None, "dist/index.js": SOURCE}
    example, result = run('require("tiny-calc").half(3);', files | {"src/index.js": SOURCE.replace("Math.floor", "")})
    assert problem in why_it_does_not_run(example, result)
    assert (results(result) == ["1.5"]) == (not problem)
