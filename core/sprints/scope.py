"""A sprint's tests cover the changed files and those that depend on them. This module holds the Tester to that."""

import re
from collections.abc import Mapping, Sequence

from core.errors import InputError
from core.repo.graph import imports_of, plan_tests
from core.repo.languages import is_code
from core.repo.paths import is_test, resolve_path
from core.sprints.history import ProjectHistory
from core.wording import list_first_few


def affected_files(history: ProjectHistory) -> list[str]:
    """Returns the source and test files that the sprint's changes affect, each after the files that it imports.

    Without the dependency graph, all the code counts as affected.
    """
    files = history.snapshot.files
    paths = plan_tests(history.base, history.changed, history.snapshot) if history.terms.graph else sorted(files)
    return [path for path in paths if path in files and is_code(path)]


def files_to_test(history: ProjectHistory) -> list[str]:
    return [path for path in affected_files(history) if not is_test(path)]


def check_written_tests(history: ProjectHistory) -> None:
    """Raises InputError if a test file from this meeting imports only source files that the team has not affected."""
    snapshot = history.snapshot
    # A task that is planned again may be about files which an earlier sprint has changed.
    in_scope = {*files_to_test(history), *history.start.changed(snapshot)}
    written = [path for path in history.changed_in_meeting if path in snapshot.files]
    for path, imported in imports_of(snapshot, written).items():
        tested = [source for source in imported if not is_test(source)]
        if tested and in_scope.isdisjoint(tested):
            raise InputError(
                f"{path} tests only {list_first_few(tested)}, which the sprint does not affect. Take that back."
            )


def resolve_test_targets(
    history: ProjectHistory, targets_by_task: Mapping[int, Sequence[str]]
) -> dict[int, tuple[str, ...]]:
    """Returns the tests that the Tester has named, with their full paths. One that does not exist raises InputError."""
    return {
        number: tuple(_resolve_target(history, target) for target in targets)
        for number, targets in targets_by_task.items()
    }


def _resolve_target(history: ProjectHistory, target: str) -> str:
    written_path, _, name = target.partition("::")
    test_files = [path for path in history.snapshot.files if is_test(path)]
    path = resolve_path(written_path, test_files)
    if path is None:
        raise InputError(f"There is no test file {written_path}. Write it with /write, or name another.")
    if not name:
        return path
    if not history.snapshot.source(path).outline.named(name.replace("::", ".")):
        raise InputError(f"{path} has no test {name}.")
    return f"{path}::{name}"


def check_start_command(history: ProjectHistory, command: str) -> None:
    """Raises InputError for a start command that would not show that the program starts.

    In a Python project it must name one of the project's modules, or else it could succeed without the program.
    """
    sources = [path for path in history.snapshot.files if is_code(path) and not is_test(path)]
    paths_without_suffix = [path.rpartition(".")[0] for path in sources]
    project_names = set(re.findall(r"\w+", " ".join(paths_without_suffix)))
    command_words = set(re.findall(r"\w+", command))
    is_python_project = all(path.endswith(".py") for path in sources)
    if is_python_project and command_words.isdisjoint(project_names):
        raise InputError("The start command must run or import a file of the program.")
    test_runners = {"pytest", "unittest"}
    if command_words & test_runners and not project_names & test_runners:
        raise InputError("The start command must start the program, and not its tests.")
