"""This module writes a project's test command. It builds what the tests load, and runs each test runner once."""

import shlex
from itertools import takewhile

from core.environments.javascript.built_output import (
    SOURCE_SUFFIXES,
    build_script,
    must_use_committed_output,
    packages_to_build,
    with_dependencies_first,
)
from core.environments.javascript.project import Package, Project
from core.environments.javascript.scripts import (
    Step,
    expand_script,
    is_check,
    is_test_runner,
    run_once,
    runs_in_members,
    split_assignments,
    split_steps,
)
from core.repo.paths import is_test

_TEST_SCRIPTS = ("test", "test:unit", "test-unit", "unit", "test:node", "test:run", "test:ci", "tests")
_PLACEHOLDER_OF_NPM_INIT = "no test specified"
_STEPS_BY_DEPENDENCY = {"vitest": ["vitest", "run"], "jest": ["jest"], "mocha": ["mocha"]}
_PROGRAMS_OUTSIDE_NODE_MODULES = frozenset(
    ("node", "npm", "npx", "pnpm", "yarn", "make", "sh", "bash", "rm", "mkdir", "cp", "mv", "echo", "test", "exit")
)


def propose_command(project: Project, tool: str) -> tuple[str, list[str]]:
    """Returns the test command, and sentences that explain it. `tool` is npm, pnpm or yarn."""
    package = project.package
    steps = _test_steps(package)
    why = []
    if package.members and (not steps or any(runs_in_members(step) for step in steps)):
        own_steps = [step for step in steps if is_test_runner(step) and not runs_in_members(step)]
        steps_by_package = {package: own_steps} | {member: _test_steps(member) for member in package.members}
        why.append("Each member of the workspace runs its own tests.")
    else:
        steps_by_package = {package: steps or _steps_without_script(project)}
        if any(is_test_runner(step) for step in steps):
            why.append("The test command comes from package.json, without any linting, type checks or coverage.")
    lines = [
        _in_folder(package, each, line)
        for each, steps in steps_by_package.items()
        for line in _lines(each, steps, tool)
    ]
    command = _all_of(lines) if lines else f"{tool} test"

    steps_before_tests = takewhile(lambda step: not is_test_runner(step), steps_by_package[package])
    builds_itself = any(_builds(package, step) for step in steps_before_tests)
    to_build = packages_to_build(project, command)
    if committed := [each for each in to_build if must_use_committed_output(each)]:
        why.append(
            "The build script downloads files, which a test run cannot. "
            "So the tests load the committed output, and do not see a patch that only changes its sources."
        )
        to_build = [each for each in to_build if each not in committed]
    if builds := _build_lines(project, to_build, [package] if builds_itself else [], tool):
        why.append("The tests load built output, so the test command builds it for each patch.")
        command = " && ".join([*builds, command])
    return command, why


def states_tests(project: Project) -> bool:
    """Returns whether the package or a member of its workspace says how its tests run."""
    packages = [project.package, *project.package.members]
    return any(_test_steps(package) for package in packages) or bool(_steps_without_script(project))


def lines_that_build(project: Project, packages: list[Package]) -> list[str]:
    """Returns the commands that build these packages. npm can run the script of any installer's project."""
    return _build_lines(project, with_dependencies_first(project, set(packages)), [], "npm")


def _test_steps(package: Package) -> list[Step]:
    """Returns the steps of the first test script that does more than check the code's form."""
    for name in _TEST_SCRIPTS:
        if name not in package.scripts or _PLACEHOLDER_OF_NPM_INIT in package.scripts[name]:
            continue
        steps = [step for step in expand_script(package, name) if not is_check(package, step)]
        if steps:
            return [run_once(step) if is_test_runner(step) else step for step in steps]
    return []


def _steps_without_script(project: Project) -> list[Step]:
    for name, step in _STEPS_BY_DEPENDENCY.items():
        if name in project.package.dependencies or name in project.root.dependencies:
            return [step]
    tests = [path for path in project.snapshot.files if path.endswith(SOURCE_SUFFIXES) and is_test(path)]
    if any(b"node:test" in source.data for source in project.snapshot.sources(tests)):
        return [["node", "--test"]]
    return []


def _lines(package: Package, steps: list[Step], tool: str) -> list[str]:
    """Returns the steps as lines that a person could type, with one test runner in each.

    A script with no known runner, and nothing to leave out, is called by its name.
    """
    if not steps:
        return []
    is_unchanged = steps == split_steps(package.scripts.get("test", "")) and "posttest" not in package.scripts
    if is_unchanged and not any(is_test_runner(step) for step in steps):
        return [f"{tool} test"]
    groups: list[list[Step]] = [[]]
    for step in steps:
        if any(is_test_runner(earlier) for earlier in groups[-1]):
            groups.append([])
        groups[-1].append(step)
    return [" && ".join(_typed_step(step, tool) for step in group) for group in groups]


def _typed_step(step: Step, tool: str) -> str:
    assignments, words = split_assignments(step)
    if words[:2] == ["npm", "run"] and "--" not in words and len(words) == 3:
        words = [tool, *words[1:]]
    elif words and words[0] not in _PROGRAMS_OUTSIDE_NODE_MODULES and "/" not in words[0]:
        words = ["npx", *words]
    return " ".join([*assignments, *words])


def _in_folder(start: Package, package: Package, line: str) -> str:
    return line if package == start else f"(cd {shlex.quote(start.route_to(package.folder))} && {line})"


def _all_of(lines: list[str]) -> str:
    """Returns a command that runs every line, even after one has failed, and that fails if any has."""
    if len(lines) == 1:
        return lines[0]
    return "(failed=0; " + "".join(f"{line} || failed=1; " for line in lines) + "exit $failed)"


def _builds(package: Package, step: Step) -> bool:
    words = split_assignments(step)[1]
    script = build_script(package)
    calls_build_script = words[:2] == ["npm", "run"] and words[2:3] == [script]
    return calls_build_script or [step] == split_steps(package.scripts.get(script, ""))


def _build_lines(project: Project, packages: list[Package], already_built: list[Package], tool: str) -> list[str]:
    """A member without a build script is built by the workspace's root, whose script then serves for all."""
    if build_script(project.root) and any(not build_script(package) for package in packages):
        packages = [project.root]
    return [
        _in_folder(project.package, package, f"{tool} run {build_script(package)}")
        for package in packages
        if build_script(package) and package not in already_built
    ]
