"""These tests run tape, node-tap, uvu and Jasmine in a real sandbox, and read their results test by test."""

import json

import pytest

from core.repo.source import Source
from core.validate.frameworks import framework_for
from core.validate.runner import RunnerRequest
from tests.support.built_projects import built_project, require_program
from tests.support.compiled import findings_of, patched

pytestmark = pytest.mark.slow
PACKAGE = {"devDependencies": {"tape": "4.10.2", "tap": "16.3.10", "uvu": "0.5.6", "jasmine": "7.0.0"}}
CALC = "exports.half = (n) => Math.floor(n / 2);\n"
COMMANDS = {
    "tape": "node_modules/.bin/tape test/*.js",
    "tap": "node_modules/.bin/tap --100 --bail test/*.js",
    "uvu": "node_modules/.bin/uvu test",
    "jasmine": "node_modules/.bin/jasmine --fail-fast test/*.js",
}
HEADS = {
    "tape": "const test = require('tape');",
    "tap": "const { test } = require('tap');",
    "uvu": "const { test } = require('uvu');",
    "jasmine": "const test = it;",
}
EVEN = ("even", "assert.equal(half(4), 2)")
ODD = ("odd", "assert.equal(half(3), 1.5)")


def file_with(name, *tests):
    body = "(t) => {{ {}; t.end(); }}" if name in ("tape", "tap") else "() => {{ {}; }}"
    lines = [f"test('{title}', {body.format(statement)});" for title, statement in tests]
    head = f"{HEADS[name]} const assert = require('assert'); const {{ half }} = require('../calc');"
    return "\n".join([head, *lines, "test.run();" if name == "uvu" else ""])


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    require_program("npm")
    with built_project(tmp_path_factory.mktemp("js"), {"package.json": json.dumps(PACKAGE), "calc.js": CALC}) as built:
        yield built


def run(project, command, files):
    return project.runner.run(patched(project.snapshot, files), RunnerRequest(command=command))


@pytest.mark.parametrize("name", COMMANDS)
def test_each_test_is_reported_with_its_file_also_after_one_has_thrown(project, name):
    files = {
        "test/a.js": file_with(name, EVEN, ODD, ("last", "half(2)")),
        "test/b.js": file_with(name, ("other", "half(2)")),
    }
    report = run(project, COMMANDS[name], files)
    passed = ["test/a.js::even", "test/a.js::last", "test/b.js::other"]
    assert (report.passed, report.failing, report.problem) == (passed, ["test/a.js::odd"], ""), report.output
    assert "1.5" in report.details["test/a.js::odd"]


@pytest.mark.parametrize("name", COMMANDS)
def test_an_early_exit_with_0_is_no_pass_and_no_failure_of_the_later_tests(project, name):
    report = run(project, COMMANDS[name], {"test/a.js": file_with(name, ("exits", "process.exit(0)"), EVEN)})
    assert report.failing
    assert (report.passed, "test/a.js::even" in report.failing) == ([], False)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_file_that_cannot_be_loaded_is_an_error_with_its_reason(project, name):
    report = run(project, COMMANDS[name], {"test/a.js": file_with(name, EVEN), "test/b.js": "require('./missing');"})
    assert "./missing" in report.details["test/b.js"]


def test_a_test_of_a_uvu_suite_is_found_in_its_source_under_its_id():
    source = Source("test/a.js", b"const db = suite('store');\ndb('reads', () => {});\ntest('alone', () => {});")
    assert list(framework_for("npx uvu").test_definitions(source)) == ["store > reads", "alone"]


def test_a_hook_whose_failure_uvu_hides_fails_its_tests(project):
    text = """import { suite } from 'uvu';
    const db = suite('db'); db.before(() => { throw new Error('no database'); }); db('reads', () => {}); db.run();"""
    report = run(project, COMMANDS["uvu"], {"test/a.mjs": text})
    assert "no database" in report.details["test/a.mjs::db > reads"]


def test_tape_goes_on_after_a_test_that_never_ends_or_that_throws_later(project):
    tests = "test('stalls', (t) => t.plan(1)); test('leaks', () => setTimeout(() => null.x));"
    text = f"{HEADS['tape']} {tests} test('last', (t) => t.test('inner', (s) => s.end()));"
    report = run(project, "node test/a.js", {"test/a.js": text})
    assert list(report.outcomes.values()) == ["failed", "failed", "passed", "passed"]
    assert "test/a.js::last > inner" in report.passed


def test_a_scripts_own_tap_is_read_and_a_plain_script_beside_it_can_fail(project):
    files = {"test/a.js": "console.log('1..2\\nok 1 adds\\nnot ok 2 halves');", "test/b.js": "process.exit(3);"}
    report = run(project, "node test/a.js; node test/b.js", files)
    assert report.outcomes == {"test/a.js::adds": "passed", "test/a.js::halves": "failed", "test/b.js": "error"}


def test_tape_tells_a_fix_from_its_hollow_twin_and_from_a_new_name(project):
    unpatched = patched(project.snapshot, {"test/a.js": file_with("tape", EVEN)})
    own_test = {"test/a.js": file_with("tape", ODD, EVEN)}
    uses_new_name = {"test/a.js": file_with("tape", ("new", "require('../calc').double(1)"), ("idle", "half(2)"), EVEN)}
    patches = {
        "right": {"calc.js": CALC.replace("Math.floor(n / 2)", "n / 2")} | own_test,
        "hollow": {"calc.js": CALC + "exports.unused = 1;\n"} | own_test,
        "new name": {"calc.js": CALC + "exports.double = (n) => n * 2;\n"} | uses_new_name,
    }
    findings = findings_of(unpatched, COMMANDS["tape"], project.runner, patches)
    assert findings == {"right": "fixes", "hollow": "does_not_fix", "new name": "unproven"}


def test_the_probe_leaves_no_global_that_a_check_for_leaks_would_find(project):
    text = file_with("tape", ("no leak", "assert(!Object.getOwnPropertyNames(global).includes('UVU_QUEUE'))"))
    assert run(project, COMMANDS["tape"], {"test/a.js": text}).passed == ["test/a.js::no leak"]
