"""A repository's top may describe no project. This module finds the subfolders that do, and chooses one to test."""

import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from core.environments.plan import Plan
from core.repo.paths import is_test
from core.wording import list_first_few

_MAX_DEPTH = 2


@dataclass(frozen=True)
class Subprojects:
    """Subprojects names the folder whose project is tested, and the other folders that have a project with tests."""

    chosen: str = ""
    """This is empty if the project lies at the top."""
    others: tuple[str, ...] = ()

    @property
    def change_of_folder(self) -> str:
        return f"cd {shlex.quote(self.chosen)}"

    def reasons(self) -> list[str]:
        """Returns the sentences that tell the user of the choice."""
        if not self.chosen:
            return []
        reasons = [f"The project and its tests are in {self.chosen}."]
        if self.others:
            reasons.append(
                f"This plan does not run the tests in {list_first_few(list(self.others))}. "
                f"To test another project, choose its folder, as with --subfolder {shlex.quote(self.others[0])}."
            )
        return reasons

    def installed_there(self, plan: Plan) -> Plan:
        """Returns the plan with a change to the chosen folder as its first install command."""
        if not self.chosen:
            return plan
        lines = [line for line in plan.install if line != self.change_of_folder]
        return plan.but(install=[self.change_of_folder, *lines])


def choose_subproject(
    tests: Sequence[str], describes_project: Callable[[str], bool], is_no_helper: Callable[[str], object] = bool
) -> Subprojects:
    """Chooses the project with the most tests, unless half of these files belong to no project. Helpers break a tie."""
    tests_by_folder = Counter(folder for path in tests for folder in _folders_around(path))
    projects: list[str] = []
    for folder in sorted(tests_by_folder):
        is_within_another = any(folder.startswith(f"{project}/") for project in projects)
        if not is_within_another and not is_test(f"{folder}/") and describes_project(folder):
            projects.append(folder)
    if 2 * sum(tests_by_folder[project] for project in projects) <= len(tests):
        return Subprojects()
    without_helpers = Counter(folder for path in tests if is_no_helper(path) for folder in _folders_around(path))
    chosen, *others = sorted(projects, key=lambda project: (-without_helpers[project], -tests_by_folder[project]))
    return Subprojects(chosen, tuple(others))


def _folders_around(path: str) -> list[str]:
    folders = path.split("/")[:-1][:_MAX_DEPTH]
    return ["/".join(folders[: depth + 1]) for depth in range(len(folders))]
