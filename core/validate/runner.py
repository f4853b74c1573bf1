"""Running a test command on a fresh work copy of a snapshot, in the sandbox."""

import json
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from core.home import Home
from core.processes import is_alive
from core.progress import UNWATCHED, Progress
from core.repo.languages.python_imports import import_roots
from core.repo.paths import is_test
from core.repo.snapshot import Snapshot
from core.validate.reports import Report, read_report
from sandbox import Command, Sandbox
from sandbox.interpreter import Interpreter

MAX_REPORT_BYTES = 200_000_000
PROBE = Path(__file__).parent / "probe"
_REPORTS_EACH_TEST = re.compile(r"\b(pytest|py\.test|unittest|patchbay_one_file)\b")
_BUILT = ("_version.py", "version.py", "*.so")


@dataclass(frozen=True)
class Runner:
    sandbox: Sandbox
    interpreter: Interpreter
    timeout: float
    checkout: Path | None = None
    """The user's own folder, where an editable install has left what it built."""
    progress: Progress = UNWATCHED

    def run(self, snapshot: Snapshot, command: str, changed: Sequence[str] = ()) -> Report:
        """`changed` are the files of a patch, of which the tests must import the work copy's."""
        with work_folder(snapshot.home) as work:
            copy, report, junit = work / "repository", work / "report.jsonl", work / "junit.xml"
            snapshot.check_out(copy)
            self._add_built_files(snapshot, copy)
            roots = _source_roots(snapshot)
            env = {
                "PATH": f"{self.interpreter.executable.parent}:/usr/local/bin:/usr/bin:/bin",
                # Ahead of an installed copy of the project, editable or not.
                "PYTHONPATH": os.pathsep.join(map(str, [*(copy / root for root in roots), PROBE])),
                "PYTHONHASHSEED": "0",
                "PYTEST_PLUGINS": "patchbay_probe",
                "PATCHBAY_REPORT": str(report),
                "PATCHBAY_WORK": str(copy),
                "PATCHBAY_MODULES": json.dumps(list(_module_names(snapshot, changed))),
            }
            script = command.replace("{junit}", shlex.quote(str(junit)))
            script = f'python() {{ {shlex.quote(str(self.interpreter.executable))} "$@"; }}\n{script}'
            readable = (*self.interpreter.folders, PROBE)
            result = self.sandbox.run(
                Command(("/bin/sh", "-c", script), work, copy / snapshot.subfolder, readable, env, self.timeout),
                self.progress.cancelled,
            )
            self.progress.check()
            read = read_report(
                result,
                _read_plain_file(report),
                _read_plain_file(junit) if "{junit}" in command else None,
                by_exit_code=not _REPORTS_EACH_TEST.search(command),
            )
            return _without_folder(read, copy)

    def _add_built_files(self, snapshot: Snapshot, copy: Path) -> None:
        """Version files and compiled modules are ignored by git, but a package may not import without them."""
        if self.checkout is None:
            return
        packages = [path.rpartition("/")[0] for path in snapshot.entries if path.endswith("/__init__.py")]
        for built in (file for package in packages for name in _BUILT for file in (self.checkout / package).glob(name)):
            target = copy / built.relative_to(self.checkout)
            if built.is_file() and not built.is_symlink() and not os.path.lexists(target):
                shutil.copy2(built, target)


@contextmanager
def work_folder(home: Home) -> Iterator[Path]:
    """Named after this process, so that `clear_abandoned_work` can tell when it has died."""
    with tempfile.TemporaryDirectory(
        prefix=f"{os.getpid()}-", dir=home.folder("work"), ignore_cleanup_errors=True
    ) as path:
        yield Path(path)


def clear_abandoned_work(home: Home) -> None:
    for folder in home.folder("work").iterdir():
        if (pid := folder.name.partition("-")[0]).isdigit() and not is_alive(int(pid)):
            shutil.rmtree(folder, ignore_errors=True)


def _source_roots(snapshot: Snapshot) -> list[str]:
    """Where the project's packages are. Folders of examples and fixtures would shadow real modules."""
    inner = snapshot.subfolder
    roots = [root for root in import_roots(snapshot.entries) if not is_test(f"{root}/")]
    conventional = [root for root in roots if root.rpartition("/")[2] in ("src", "lib", "python")]
    return list(dict.fromkeys([*(root for root in conventional if root.startswith(inner)), inner, ""]))


def _module_names(snapshot: Snapshot, changed: Iterable[str]) -> Iterator[str]:
    """The names under which changed files are imported: from the top of their package, or from a source root."""
    for path in (path for path in changed if path.endswith(".py")):
        *folders, _ = parts = path.removesuffix(".py").split("/")
        top = len(folders)
        while top and "/".join([*folders[:top], "__init__.py"]) in snapshot.entries:
            top -= 1
        roots = [len(Path(root).parts) for root in _source_roots(snapshot) if Path(path).is_relative_to(root)]
        for start in {*roots, *([top] if top < len(folders) else [])}:
            yield ".".join(parts[start:]).removesuffix(".__init__")


def _read_plain_file(path: Path) -> bytes:
    """The tests could have put a link or a pipe here, to make Patchbay read what they cannot."""
    if path.is_symlink() or not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(MAX_REPORT_BYTES)


def _without_folder(report: Report, copy: Path) -> Report:
    """Each work copy has another path, which would make equal tests look different."""

    def short(text: str) -> str:
        return text.replace(f"{copy}/", "").replace(str(copy.parent), "<work>")

    return report.but(
        outcomes={short(test): outcome for test, outcome in report.outcomes.items()},
        details={short(test): short(detail) for test, detail in report.details.items()},
        output=short(report.output),
        problem=short(report.problem),
    )
