"""Plans for projects that lie in subfolders, cannot be built, or keep their tests where no runner looks."""

import json

import pytest

from core.environments.ecosystems import PYTHON, ecosystem_named
from core.environments.plan import Plan
from core.environments.planning import propose_plan
from core.environments.project_files import ProjectFiles
from core.validate.frameworks import framework_for
from tests.support.compiled import built_project, findings_of, require_programs

TEST_CASE = "import unittest\nclass Cart(unittest.TestCase):\n    def testAdds(self):\n        self.assertTrue(1)\n"
NO_BACKEND = "error: The build backend returned an error\n  cause: Call to `.get_requires_for_build_editable` failed"
JAVASCRIPT = {
    "package.json": json.dumps({"scripts": {"test": "node --test"}}),
    "half.js": "exports.half = (n) => n >> 1;",
    "half.test.js": "require('node:test')('halves', () => require('assert').equal(require('./half').half(4), 2));",
}
GO = {
    "go.mod": "module calc\n\ngo 1.16\n",
    "half.go": "package calc\nfunc Half(n float64) float64 { return float64(int(n) >> 1) }\n",
    "half_test.go": 'package calc\nimport "testing"\nfunc TestHalf(t *testing.T) { if Half(4) != 2 { t.Fail() } }\n',
}
RUST = {
    "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": "pub fn half(n: f64) -> f64 { (n as i64 >> 1) as f64 }\n",
    "tests/half.rs": "#[test]\nfn halves() { assert_eq!(calc::half(4.0), 2.0); }\n",
}


def within(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}


def test_of_several_python_projects_the_one_with_most_tests_is_chosen_and_the_other_named(snapshot_of):
    project = {"setup.py": "", "tests/test_a.py": ""}
    files = within("app", project | {"tests/helper.py": ""}) | within("cli", project | {"tests/test_b.py": ""})
    plan = propose_plan(snapshot_of(files))
    assert (plan.install[0], plan.command) == ("cd cli", "cd cli && python -m pytest")
    assert "--subfolder app" in " ".join(plan.why)
    at_the_top = {f"tests/test_{number}.py": "" for number in range(4)}
    assert propose_plan(snapshot_of(files | at_the_top)).command == "python -m pytest"


@pytest.mark.parametrize(("language", "files"), [("JavaScript", JAVASCRIPT), ("Go", GO), ("Rust", RUST)])
def test_a_project_in_a_subfolder_gets_the_plan_that_it_would_have_at_the_top(snapshot_of, language, files):
    at_the_top = propose_plan(snapshot_of(files))
    plan = propose_plan(snapshot_of(within("lib", files) | within("examples/a", files) | {"release.py": ""}))
    assert (plan.language, plan.install) == (language, ("cd lib", *at_the_top.install))
    assert plan.command == f"cd lib && {at_the_top.command}"
    assert propose_plan(snapshot_of(within("lib", files) | {"setup.py": ""})).language == "Python"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("program", "files", "fixed"), [("node", JAVASCRIPT, "n / 2"), ("cargo", RUST, "n / 2.0")], ids=["node", "cargo"]
)
def test_a_fix_in_a_subfolder_is_proved(home, tmp_path, program, files, fixed):
    require_programs(program)
    _, source, test = files
    code = files[source]
    for wrong in ("(n as i64 >> 1) as f64", "n >> 1"):
        code = code.replace(wrong, fixed)
    odd = files[test].replace("(4.0), 2.0", "(3.0), 1.5").replace("(4), 2", "(3), 1.5")
    new_test = {test.replace("half", "odd"): odd}
    with built_project(home, tmp_path / "calc", within("lib", files) | within("other", files)) as project:
        assert findings_of(*project, {"fix": within("lib", {source: code} | new_test)}) == {"fix": "fixes"}


def test_a_set_up_file_is_found_in_the_folder_that_the_command_enters(snapshot_of):
    command = "cd web && npx mocha --require ./start.js"
    assert framework_for(command).files_named_as_setup(snapshot_of({"web/start.js": ""}), command) == {"web/start.js"}


@pytest.mark.parametrize(
    ("files", "instead"),
    [
        ({"requirements.txt": "six"}, "-r requirements.txt"),
        ({"setup.py": "setup(install_requires=['six>1'])"}, "'six>1'"),
        ({"pyproject.toml": "[project]\nname = 'calc'"}, "-r pyproject.toml"),
        (
            {
                "pyproject.toml": "[project]\ndynamic = ['dependencies']\n"
                "[tool.setuptools.dynamic]\ndependencies = {file = 'needs.txt'}",
                "needs.txt": "six",
            },
            "-r needs.txt",
        ),
    ],
)
def test_a_package_that_cannot_be_built_gets_only_its_dependencies(snapshot_of, files, instead):
    plan = Plan(kind="build", python="3.11", install=["uv pip install -e . mock"], may_mend=True)
    project = ProjectFiles(snapshot_of(files))
    assert PYTHON.mend(plan, NO_BACKEND, project).plan.install == (f"uv pip install {instead} mock",)
    assert PYTHON.mend(plan, f"{NO_BACKEND}\nfatal error: sane.h: No such file", project) is None
    assert PYTHON.mend(plan, f"Failed to build `native==1`\n{NO_BACKEND}", project) is None


def test_a_requirements_file_that_the_plan_has_is_not_added_again(snapshot_of):
    plan = Plan(kind="build", install=["uv pip install -e . -r requirements.txt"], may_mend=True)
    mend = PYTHON.mend(plan, NO_BACKEND, ProjectFiles(snapshot_of({"requirements.txt": "six"})))
    assert mend.plan.install == ("uv pip install -r requirements.txt",)


def test_tests_with_unknown_names_are_found_by_their_content_unless_they_only_serve_a_suite(snapshot_of):
    files = {"tests/carttest.py": TEST_CASE, "tests/prices.py": TEST_CASE, "tests/data.py": "", "latest.py": TEST_CASE}
    command = propose_plan(snapshot_of(files)).command
    assert command.endswith("'python_files=test_*.py *_test.py tests/*[!f]test.py tests/prices.py'")
    assert framework_for(command).is_test_module("tests/carttest.py")
    assert not framework_for(command).is_test_module("tests/conftest.py")
    suite = {"tests/test_a.py": TEST_CASE, "tests/test_b.py": TEST_CASE}
    assert propose_plan(snapshot_of(files | suite)).command == "python -m pytest"


def test_a_build_that_downloads_is_left_out_only_if_its_output_is_committed(snapshot_of):
    scripts = {"build": "node build.mjs", "test": "mocha"}
    files = {
        "package.json": json.dumps({"main": "dist/index.js", "scripts": scripts}),
        "build.mjs": "await fetch('https://example.invalid/source.tgz')",
        "test/a.js": "require('..')",
    }
    committed = files | {"dist/index.js": ""}
    assert propose_plan(snapshot_of(committed)).command == "npx mocha"
    assert propose_plan(snapshot_of(files)).command == "npm run build && npx mocha"
    assert propose_plan(snapshot_of(committed | {"build.mjs": ""})).command == "npm run build && npx mocha"


@pytest.mark.parametrize(
    ("script", "header", "ending"),
    [
        ("add_executable(tests tests.cpp)", "doctest.h", "build/tests --reporters=xml"),
        ("enable_testing()\nadd_executable(tests tests.cpp)", "gtest/gtest.h", "build/tests --gtest_output=xml"),
        ("add_executable(tests tests.cpp)\nadd_executable(unit_test ${A})", "", "build/tests && build/unit_test"),
        ("add_executable(latest ${SOURCES})", "", "ctest --test-dir build"),
        ("enable_testing()\nadd_executable(tests tests.cpp)\ngtest_discover_tests(tests)", "", "--test-dir build"),
        ("executable('tests', 'tests.cpp')", "catch2/catch.hpp", "-j 4 && build/tests --reporter xml"),
    ],
)
def test_a_test_program_that_is_not_registered_is_run_by_its_path(snapshot_of, script, header, ending):
    files = {
        "meson.build" if "'" in script else "CMakeLists.txt": script,
        "tests.cpp": f"#include <{header}>",
        "test_package/CMakeLists.txt": "add_executable(test_package ${SOURCES})",
    }
    command = propose_plan(snapshot_of(files)).command
    assert command.endswith(ending)
    assert (type(framework_for(command)).__name__ == "CaseProgram") == ending.endswith("xml")


def test_a_program_that_a_script_of_the_build_lacks_is_named():
    log = (
        '  File "/usr/lib/python3/subprocess.py", line 9, in _execute_child\n    raise error\n'
        "FileNotFoundError: [Errno 2] No such file or directory: 'protoc'\n"
    )
    assert "the program protoc" in ecosystem_named("C").advice(Plan(kind="build"), log)
