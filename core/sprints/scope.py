"""What a sprint's tests are about: the changed files and those that depend on them, and no others."""

import re
from collections.abc import Mapping, Sequence

from core.errors import InputError
from core.repo.graph import imports_of, plan_tests
from core.repo.languages import is_code
from core.repo.paths import is_test, resolve
from core.sprints.pool import Pool
from core.wording import some


def affected(pool: Pool) -> list[str]:
    """Source and tests, each after what it imports. Without the graph nothing tells, so it is all the code."""
    files = pool.snapshot.files
    paths = plan_tests(pool.base, pool.changed, pool.snapshot) if pool.terms.graph else sorted(files)
    return [path for path in paths if path in files and is_code(path)]


def to_test(pool: Pool) -> list[str]:
    return [path for path in affected(pool) if not is_test(path)]


def checked_tests(pool: Pool, named: Mapping[int, Sequence[str]]) -> dict[int, tuple[str, ...]]:
    """Those that the Tester names must exist, and those that it has written must be about the files to test."""
    snapshot, wanted = pool.snapshot, set(to_test(pool))
    written = pool.changed_in_meeting
    for path, imported in imports_of(snapshot, [path for path in written if path in snapshot.files]).items():
        subjects = [other for other in imported if not is_test(other)]
        # A task that is planned again may be about files which an earlier sprint has changed.
        if subjects and wanted.isdisjoint(subjects) and set(pool.start.changed(snapshot)).isdisjoint(subjects):
            raise InputError(f"{path} tests only {some(subjects)}, which the sprint does not affect. Take that back.")
    return {number: tuple(_existing(pool, target) for target in targets) for number, targets in named.items()}


def _existing(pool: Pool, target: str) -> str:
    written, _, name = target.partition("::")
    path = resolve(written, [path for path in pool.snapshot.files if is_test(path)])
    if path is None:
        raise InputError(f"There is no test file {written}. Write it with /write, or name another.")
    if name and not pool.snapshot.source(path).outline.named(name.replace("::", ".")):
        raise InputError(f"{path} has no test {name}.")
    return f"{path}::{name}" if name else path


def checked_start(pool: Pool, command: str) -> str:
    """One that names nothing of a Python project could succeed without it."""
    sources = [path for path in pool.snapshot.files if is_code(path) and not is_test(path)]
    names = {part for path in sources for part in re.findall(r"\w+", path.rpartition(".")[0])}
    if all(path.endswith(".py") for path in sources) and names.isdisjoint(re.findall(r"\w+", command)):
        raise InputError("The start command must run or import a file of the program.")
    if re.search(r"\b(pytest|unittest)\b", command) and names.isdisjoint(["pytest", "unittest"]):
        raise InputError("The start command must start the program, and not its tests.")
    return command
