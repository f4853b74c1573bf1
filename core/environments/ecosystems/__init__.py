"""An ecosystem is one language's way to install and test. To add one, write its file and list it in `ECOSYSTEMS`."""

from core.environments.ecosystems.base import Ecosystem
from core.environments.ecosystems.c import C
from core.environments.ecosystems.go import Go
from core.environments.ecosystems.java import Java
from core.environments.ecosystems.javascript import JavaScript
from core.environments.ecosystems.python import Python
from core.environments.ecosystems.rust import Rust
from core.environments.project_files import ProjectFiles
from core.errors import InputError
from core.repo.paths import is_test, is_vendored

PYTHON = Python()
ECOSYSTEMS: tuple[Ecosystem, ...] = (PYTHON, JavaScript(), Go(), Rust(), Java(), C())


def ecosystem_named(language: str) -> Ecosystem:
    for ecosystem in ECOSYSTEMS:
        if ecosystem.language.lower() == language.lower():
            return ecosystem
    known = ", ".join(ecosystem.language for ecosystem in ECOSYSTEMS)
    raise InputError(f"Patchbay cannot install a project in “{language}”. Choose from {known}.")


def ecosystem_for(files: ProjectFiles, command: str = "") -> Ecosystem:
    """Returns the ecosystem that tests a project. `command` is the test command, if someone has stated one.

    Many projects have the files of several. Then the command decides, or else the number of tests in each language.
    A Python project's front end does not take part in that count.
    """
    candidates = [ecosystem for ecosystem in ECOSYSTEMS if ecosystem.recognises(files)]
    if not candidates:
        candidates = [ecosystem for ecosystem in ECOSYSTEMS if ecosystem.subprojects(files).chosen]
    if PYTHON not in candidates:
        candidates.append(PYTHON)  # Python's tests can run without any file that describes the project.
    named_by_command = [ecosystem for ecosystem in candidates if ecosystem.test_programs.search(command)]
    primary = [ecosystem for ecosystem in candidates if not ecosystem.is_secondary(files)]
    return max(named_by_command or primary, key=lambda ecosystem: _weight(ecosystem, files))


def _weight(ecosystem: Ecosystem, files: ProjectFiles) -> int:
    """Counts the project's files in a language. A test counts ten times, since it is the tests that must run."""
    own_files = [path for path in files.paths if path.endswith(ecosystem.source_suffixes) and not is_vendored(path)]
    return sum(10 if is_test(path) else 1 for path in own_files)
