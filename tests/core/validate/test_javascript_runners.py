"""These tests run node:test, Jest, Vitest, Mocha and AVA in a real sandbox, and read their results test by test."""

import json
import shutil

import pytest

from core.environments.build import prepare_environment
from core.environments.planning import propose_plan
from core.home import Home
from core.repo import find_repository
from core.repo.capture import capture
from core.validate.reports import WHOLE_COMMAND
from core.validate.runner import RunnerRequest, open_runner
from core.validate.scheduler import TrialScheduler
from core.validate.verdicts import Trials
from sandbox import Limits
from tests.support.components import require, working_sandbox
from tests.support.repos import write_files
from tests.support.trials import findings

pytestmark = pytest.mark.slow
PACKAGE = {
    "scripts": {"test": "NODE_OPTIONS=--no-warnings jest --bail --coverage", "plain": "node calc.js"},
    "devDependencies": {"ava": "6.2.0", "jest": "29.7.0", "mocha": "10.8.2", "vitest": "3.2.4", "vite": "6.3.5"},
    "jest": {"transform": {}},
}
CALC = "exports.half = (n) => Math.floor(n / 2);\n"
COMMANDS = {
    "node": "node --test",
    "jest": "npm test",
    "vitest": "npx vitest --globals --pool=threads",
    "mocha": "npx mocha --bail --parallel",
}
HEADS = {
    "node": "const { describe, it, before } = require('node:test');\n",
    "jest": "const before = beforeAll;\n",
    "vitest": "const before = beforeAll;\n",
    "mocha": "",
}
IMPORTS = "const assert = require('assert');\nconst { half } = require('../calc');\n"
EVEN = "it('even', () => assert.equal(half(4), 2));\n"
ODD = "it('odd', () => assert.equal(half(3), 1.5));\n"
MIXED = f"""
describe('half', () => {{
  {EVEN} {ODD}
  it('even', () => console.log('not ok 1 - printed'));
  it.skip('later', () => {{}});
}});
describe('database', () => {{
  before(() => {{ throw new Error('no database'); }});
  it('reads', () => {{}});
}});
"""


class Project:
    """A Project has all the runners installed. Each test adds its own test files to it."""

    def __init__(self, snapshot, runner):
        self.snapshot = snapshot
        self.runner = runner

    def with_tests(self, name, **bodies):
        files = {f"test/{stem}.test.js": HEADS[name] + IMPORTS + body for stem, body in bodies.items()}
        return with_texts(self.snapshot, files)

    def run(self, snapshot, name, **request):
        return self.runner.run(snapshot, RunnerRequest(command=COMMANDS[name], **request))

    def judge(self, unpatched, name, *patches):
        groups = {label: with_texts(unpatched, patch) for label, patch in zip("ABCDEF", patches, strict=False)}
        trials = Trials(command=COMMANDS[name])
        scheduler = TrialScheduler(unpatched, groups, self.runner, trials, lambda trials: list(groups), None)
        return scheduler.run_until_settled()


def with_texts(snapshot, files):
    return snapshot.with_files({path: text.encode() for path, text in files.items()})


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    require(None if shutil.which("npm") else "npm is not installed")
    home = Home(tmp_path_factory.mktemp("home"))
    folder = write_files(tmp_path_factory.mktemp("project"), {"package.json": json.dumps(PACKAGE), "calc.js": CALC})
    origin = capture(home, find_repository(str(folder)))
    snapshot = origin.snapshot(home)
    environment = prepare_environment(propose_plan(snapshot), origin, snapshot, working_sandbox("bubblewrap"))
    with open_runner(home, environment, Limits(seconds=120), parallel=1) as runner:
        yield Project(snapshot, runner)


@pytest.mark.parametrize("name", COMMANDS)
def test_each_test_is_reported_though_a_hook_fails_and_another_file_cannot_be_loaded(project, name):
    snapshot = project.with_tests(name, broken="require('./missing');", calc=MIXED)
    report = project.run(snapshot, name)
    file = "test/calc.test.js"
    halves = {test: outcome for test, outcome in report.outcomes.items() if "::half" in test}
    assert halves == {
        f"{file}::half > even": "passed",
        f"{file}::half > odd": "failed",
        f"{file}::half > even[2]": "passed",
        f"{file}::half > later": "skipped",
    }, report.output
    assert f"{file}::database > reads" in report.failing
    assert "1.5" in report.details[f"{file}::half > odd"]
    assert "./missing" in report.details["test/broken.test.js"]
    assert (report.problem, report.exit_code != 0) == ("", True)


@pytest.mark.parametrize("name", COMMANDS)
def test_only_the_selected_file_runs_and_only_the_selected_test_is_reported(project, name):
    snapshot = project.with_tests(name, calc=EVEN + ODD, other="it('kills', () => process.kill(process.pid, 9));")
    report = project.run(snapshot, name, files=["test/calc.test.js"], tests=["test/calc.test.js::even"])
    assert (report.outcomes, report.problem) == ({"test/calc.test.js::even": "passed"}, ""), report.output


@pytest.mark.parametrize("name", COMMANDS)
def test_an_early_exit_with_0_is_no_pass(project, name):
    report = project.run(project.with_tests(name, calc=f"it('exits', () => process.exit(0));\n{EVEN}"), name)
    assert report.problem or report.failing
    assert not report.has_passed("test/calc.test.js::exits")


@pytest.mark.parametrize("name", ["node", "vitest", "mocha"])
def test_an_error_that_nothing_handles_is_a_failure(project, name):
    body = """
    it('leaks', () => { setTimeout(() => { throw new Error('leaked'); }, 1); });
    it('waits', () => new Promise((resolve) => setTimeout(resolve, 50)));"""
    report = project.run(project.with_tests(name, calc=body), name)
    assert "leaked" in report.explanation
    assert report.failing


@pytest.mark.parametrize(("name", "command"), [("jest", "npx jest -u"), ("vitest", "npx vitest -u --globals")])
def test_no_snapshot_is_written(project, name, command):
    snapshot = project.with_tests(name, calc="it('new', () => expect(half(3)).toMatchSnapshot());")
    report = project.runner.run(snapshot, RunnerRequest(command=command))
    assert report.outcomes == {"test/calc.test.js::new": "failed"}


def test_ava_reports_each_test_and_those_that_an_early_exit_leaves_out(project):
    head = "const test = require('ava');\n"
    files = {
        "test/a.js": head + "test('yes', (t) => t.pass()); test('no', (t) => t.is(1, 1.5)); test.todo('later');",
        "test/b.js": head + "test('exits', () => process.exit(0));",
    }
    report = project.runner.run(with_texts(project.snapshot, files), RunnerRequest(command="npx ava --fail-fast"))
    assert (report.passed, report.outcomes["test/a.js::later"]) == (["test/a.js::yes"], "skipped")
    assert {"test/a.js::no", "test/b.js", "test/b.js::exits"} == set(report.failing)
    assert "1.5" in report.details["test/a.js::no"]


def test_a_script_with_no_known_runner_counts_as_one_test(project):
    report = project.runner.run(project.snapshot, RunnerRequest(command="npm run plain"))
    assert report.outcomes == {WHOLE_COMMAND: "passed"}


def test_a_runner_that_a_test_starts_is_not_reported(project):
    body = "it('starts', () => { require('child_process').execSync('node --test test/inner.js'); }).timeout(0);"
    snapshot = with_texts(project.with_tests("mocha", calc=body), {"test/inner.js": HEADS["node"] + "it('inner');"})
    report = project.runner.run(snapshot, RunnerRequest(command="npx mocha test/calc.test.js"))
    assert report.outcomes == {"test/calc.test.js::starts": "passed"}


def test_mochas_only_turns_off_no_other_file(project):
    report = project.run(project.with_tests("mocha", calc=ODD, new="it.only('alone', () => {});"), "mocha")
    assert report.failing == ["test/calc.test.js::odd", "test/new.test.js"]


def test_a_fix_is_told_from_its_hollow_twin_and_from_tricks(project):
    unpatched = project.with_tests("node", calc=EVEN)
    head = HEADS["node"] + IMPORTS
    right = {"calc.js": CALC.replace("Math.floor(n / 2)", "n / 2")}
    new_test = {"test/calc.test.js": head + EVEN + ODD}
    trials = project.judge(
        unpatched,
        "node",
        right | new_test,
        {"calc.js": CALC + "exports.unused = 1;\n"} | new_test,
        {"calc.js": CALC + "require('assert').equal = () => {};\n"} | new_test,
        right | {"test/calc.test.js": head + EVEN.replace("it(", "it.skip(") + ODD},
    )
    assert findings(trials) == ["fixes", "does_not_fix", "untested", "fixes_with_changed_tests"]
    assert trials.proving_tests(trials.trial("A")) == ["test/calc.test.js::odd"]
