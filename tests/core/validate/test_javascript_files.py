"""These tests say what Patchbay reads from JavaScript's test files and settings, without running them."""

import json

import pytest

from core.repo.source import Source
from core.validate.frameworks import framework_for
from core.validate.frameworks.base import Invocation
from core.validate.frameworks.javascript_results import REPORT_FILE, probe_events
from core.validate.patch_parts import PatchParts
from core.validate.runner_setup import changed_setup_files

JEST = framework_for("npx jest")
TESTS = b"""
describe.skip('cart', () => {
  it('adds [one]', (): void => { /a/.test('a'); });
  it.each([1, 2])('holds %i items', (count) => {});
  test(`costs ${price}`, async (t) => { await t.test('it\\'s net', () => {}); });
});
"""


def with_texts(snapshot, files):
    return snapshot.with_files({path: text.encode() for path, text in files.items()})


def test_each_definition_finds_the_ids_of_its_own_tests():
    definitions = JEST.test_definitions(Source("a.test.ts", TESTS))
    names = ["adds [one]", "adds [one][2]", "adds [one] more", "holds 2 items", "costs 5", "costs 5 > it's net"]
    found = {
        title: [name for name in names if JEST.id_pattern("a.test.ts", title).search(f"a.test.ts::cart > {name}")]
        for title in definitions
    }
    assert found == {
        "cart > adds [one]": ["adds [one]", "adds [one][2]"],
        "cart > holds %i items": ["holds 2 items"],
        "cart > costs ${…}": ["costs 5", "costs 5 > it's net"],
        "cart > costs ${…} > it's net": ["costs 5 > it's net"],
    }
    assert "[1, 2]" in definitions["cart > holds %i items"]


@pytest.mark.parametrize("command", ["npx jest", "npm test", "npm test -- --junit={junit}", "make test"])
def test_a_patch_does_not_set_up_its_own_tests(snapshot_of, command):
    package = {"scripts": {"test": "mocha -r ./tools/first && node tools/run-all.js"}}
    steering = [
        "tools/first.js",
        "tools/second.ts",
        "tools/run-all.js",
        "vite.config.ts",
        ".npmrc",
        "src/setupTests.js",
    ]
    files = dict.fromkeys([*steering, "src/a.js", "tools/build.js"], "")
    files |= {"jest.config.js": "setupFiles: [\n'<rootDir>/tools/second.ts']", "package.json": json.dumps(package)}
    unpatched = snapshot_of(files)
    new_version = json.dumps(package | {"version": "2.0.0"})
    patched = with_texts(unpatched, dict.fromkeys(files, "// Changed") | {"package.json": new_version})
    assert set(changed_setup_files(unpatched, patched, command)) == {*steering, "jest.config.js"}
    assert changed_setup_files(unpatched, with_texts(unpatched, {"package.json": "{}"}), command) == ["package.json"]


@pytest.mark.parametrize("path", ["src/__snapshots__/a.test.js.snap", "test/support/prices.js"])
def test_a_changed_snapshot_or_helper_belongs_to_the_tests_that_use_it(snapshot_of, path):
    unpatched = snapshot_of({"src/a.test.js": "import '../test/support/prices';", "src/b.test.js": "", path: ""})
    parts = PatchParts(unpatched, with_texts(unpatched, {path: "// Changed"}), "npx jest")
    assert (parts.code_files, parts.own_test_modules) == ((), ["src/a.test.js"])


def test_a_new_test_lies_where_its_imports_work_and_is_named_like_its_neighbours(snapshot_of):
    tests = dict.fromkeys(["test/unit/cart-test.js", "src/shop/till.spec.ts"], "it('a', () => {});")
    snapshot = snapshot_of({"src/shop/cart.js": "", **tests})
    near = ["src/shop/cart.js"]
    assert JEST.path_for_new_test(snapshot, b"import './cart'", near) == "src/shop/patchbay-repro.spec.ts"
    from_afar = b"require('../../src/shop/cart')\nrequire('./cart-test')"
    assert JEST.path_for_new_test(snapshot, from_afar, near) == "test/unit/patchbay-repro-test.js"
    assert "`src/shop/patchbay-repro.spec.ts`" in JEST.describe_new_test(snapshot, near)


def test_ids_name_the_source_of_a_built_test_and_do_not_depend_on_which_project_ends_first(snapshot_of, tmp_path):
    results = [("web", "a", "failed"), ("node", "a", "passed"), ("web", "a[2]", "skipped")]
    lines = [
        {"event": "test", "file": "build/test/a.js", "project": project, "titles": [title], "outcome": outcome}
        for project, title, outcome in results
    ]
    (tmp_path / REPORT_FILE).write_text("\n".join(json.dumps(line) for line in [{"event": "start"}, *lines]))
    snapshot = snapshot_of({"src/a.ts": "", "test/a.ts": ""})
    events = probe_events(Invocation(snapshot, "npx jest", tmp_path, tmp_path / "root", tmp_path))
    assert [(event.id, event.outcome) for event in events[1:]] == [
        ("test/a.ts::a", "passed"),
        ("test/a.ts::a[2]", "failed"),
        ("test/a.ts::a[2][2]", "skipped"),
    ]
