"""This module finds the recipes that a project states: in its CI workflows, for tox, nox and Hatch, and in scripts."""

import ast
import re
import shlex

from core.environments.project_files import ProjectFiles
from core.environments.python.recipes import Recipe, strings_in
from core.environments.python.tox import tox_recipe
from core.environments.workflows import WorkflowJob, workflow_jobs

_RUNS_TESTS = re.compile(
    r"\b(pytest|py\.test|unittest|tox|nox|runtests\.py|coverage run)(\s|$)"
    r"|\b(manage\.py|django|django-admin|make|just|hatch|poe|run)\s+(test|cov)|scripts/test"
)
_INSTALLS = re.compile(r"\b(pip3?|pipx|tool) install\b")
_WORKFLOW_FOR_TESTS = re.compile(r"/[^/]*(test|\bci\b|main|build|python|django)[^/]*$", re.I)
_MAKE_RULE = re.compile(r"^tests?\s*:.*\n((?:\t.*\n?)+)", re.M)
_TEST_SCRIPTS = ("scripts/test", "scripts/test.sh", "script/test", "test.sh", "runtests.sh", "run_tests.sh")
_HATCH_ENVIRONMENTS = ("hatch-test", "test", "tests", "default")


def jobs_for_tests(files: ProjectFiles) -> list[WorkflowJob]:
    """Returns the CI jobs that test the project, with the main one first."""
    # A job that checks out another repository runs that one's tests.
    jobs = [job for job in workflow_jobs(files) if "repository" not in job.inputs]
    testing = [job for job in jobs if any(_runs_tests(line) for line in job.commands)]
    if not testing:  # The tests may be started by a tool that is not known here.
        testing = [job for job in jobs if len(job.inputs.get("python-version", ())) > 1]

    def rank(job: WorkflowJob) -> tuple[bool, int, int]:
        is_for_tests = _WORKFLOW_FOR_TESTS.search(job.path) is not None
        return not is_for_tests, len(job.services), -len(job.inputs.get("python-version", ()))

    return sorted(testing, key=rank)


def workflow_recipes(jobs: list[WorkflowJob]) -> list[Recipe]:
    return [Recipe.from_shell(job.path, job.commands, job.variables) for job in jobs]


def tool_recipes(files: ProjectFiles, version: str) -> list[Recipe]:
    """Returns the recipes outside CI, with the most telling first."""
    recipes = [tox_recipe(files, version), _nox_recipe(files), _hatch_recipe(files), _script_recipe(files)]
    return [recipe for recipe in recipes if recipe]


def _runs_tests(line: str) -> bool:
    return any(_RUNS_TESTS.search(command) and not _INSTALLS.search(command) for command in line.split("&&"))


def _nox_recipe(files: ProjectFiles) -> Recipe | None:
    """Reads the literal arguments of `session.install` and `session.run` in the session for tests."""
    try:
        module = ast.parse(files.text("noxfile.py"))
    except (SyntaxError, ValueError, RecursionError):
        return None
    lines = []
    for function in module.body:
        if isinstance(function, ast.FunctionDef) and function.name in ("test", "tests", "unit", "pytest"):
            # A call within an `if` or a loop is left out, since it may not be made.
            lines += [_nox_line(statement) for statement in function.body]
    return Recipe.from_shell("noxfile.py", lines) if any(lines) else None


def _nox_line(statement: ast.stmt) -> str:
    match statement:
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr=method), args=arguments)):
            words = [str(word.value) if isinstance(word, ast.Constant) else "$UNKNOWN" for word in arguments]
            if method == "install":
                return shlex.join(["pip", "install", *words])
            if method in ("run", "run_always", "run_install"):
                return shlex.join(words)
    return ""


def _hatch_recipe(files: ProjectFiles) -> Recipe | None:
    for name in _HATCH_ENVIRONMENTS:
        for path, keys in (("hatch.toml", ("envs", name)), ("pyproject.toml", ("tool", "hatch", "envs", name))):
            table = files.toml_table(path, *keys)
            if not table:
                continue
            words = [*strings_in(table.get("dependencies")), *strings_in(table.get("extra-dependencies"))]
            if name == "hatch-test" and "dependencies" not in table:
                words.append("pytest-mock")  # Of the packages that Hatch adds, this is the one that tests rely on.
            words += [f".[{extra}]" for extra in strings_in(table.get("features"))]
            words += [f"--group={group}" for group in strings_in(table.get("dependency-groups"))]
            scripts = files.toml_table(path, *keys, "scripts")
            lines = [shlex.join(["pip", "install", *words]), *strings_in(scripts.get("test") or scripts.get("run"))]
            variables = {key: str(value) for key, value in files.toml_table(path, *keys, "env-vars").items()}
            return Recipe.from_shell(f"Hatch's environment “{name}”", lines, variables)
    return None


def _script_recipe(files: ProjectFiles) -> Recipe | None:
    if rule := _MAKE_RULE.search(files.text("Makefile").replace("\\\n", " ")):
        return Recipe.from_shell("Makefile", [line.strip().lstrip("@-") for line in rule[1].splitlines()])
    for path in _TEST_SCRIPTS:
        if text := files.text(path):
            return Recipe.from_shell(path, text.replace("\\\n", " ").splitlines())
    for path, keys in (
        ("pyproject.toml", ("tool", "pdm", "scripts")),
        ("pyproject.toml", ("tool", "poe", "tasks")),
        ("Pipfile", ("scripts",)),
    ):
        task = files.toml_table(path, *keys, "test").get("cmd") or files.toml_table(path, *keys).get("test")
        if isinstance(task, str):
            return Recipe.from_shell(path, [task])
    return None
