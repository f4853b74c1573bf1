"""A Python project often has a package.json for its front end. This module tells that from a JavaScript project."""

import re

from core.environments.javascript.built_output import SOURCE_SUFFIXES
from core.environments.javascript.command import states_tests
from core.environments.javascript.project import Project
from core.environments.project_files import ProjectFiles
from core.environments.python.layout import NAMED_AS_TEST, describes_project, own_python_files, python_subprojects
from core.repo.paths import is_test, is_vendored

_NEEDS_A_BROWSER = re.compile(r"(^|/)(e2e|cypress|playwright|ui-tests)/|\.(e2e|cy)\.")
"""This finds `e2e/login.spec.ts` and `login.e2e.test.ts`, which the plan would not run."""
_LEAD_OF_THE_DECLARED_PROJECT = 5
"""If the root publishes nothing to npm, its JavaScript needs this many times the test files of its Python."""


def is_front_end(files: ProjectFiles) -> bool:
    """Returns whether the JavaScript belongs to a Python project whose own tests matter more, however large it is."""
    python_tests = sum(NAMED_AS_TEST.search(path) is not None for path in own_python_files(files))
    root_declares_python = describes_project(files)
    if not python_tests or not (root_declares_python or python_subprojects(files).chosen):
        return False
    project = Project(files.snapshot)
    if not states_tests(project):
        return True
    own_tests = sum(
        path.endswith(SOURCE_SUFFIXES) and is_test(path) and not (is_vendored(path) or _NEEDS_A_BROWSER.search(path))
        for path in files.paths
    )
    is_published = bool(project.package.string("name")) and project.package.field("private") is not True
    lead = _LEAD_OF_THE_DECLARED_PROJECT if root_declares_python and not is_published else 1
    return lead * python_tests > own_tests
