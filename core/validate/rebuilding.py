"""Python's test commands compile nothing, so a patch to an extension module's source is compiled before they run."""

import os
import re
import shlex
from dataclasses import replace
from pathlib import Path, PurePosixPath

from core.environments.environment import Environment
from core.environments.python.extensions import is_source_of_extension
from core.files import has_no_link, remove_path
from core.repo.snapshot import Snapshot
from core.validate.reports import DOES_NOT_COMPILE, NOT_REBUILT, OUTPUT_KEPT, Report, readable_output
from core.validate.work_copies import WorkCopy
from core.wording import list_first_few
from sandbox import Result

REBUILD_SECONDS = 1800
_STARTS_PYTHON = re.compile(r"\b(python[\d.]*|pytest|py\.test|tox|nox)\b")
_COMPILES_FIRST = re.compile(r"\bbuild_ext\b|\b(maturin|meson|cmake|ninja|cargo|make|gcc|cc)\s[^\n;]*&&")
_DIAGNOSTIC = re.compile(r"(?P<path>[^\s:]+):\d+:\d+: (?P<error>error: )?")
_CYTHON_SUFFIX = re.compile(r"\.(pyx|pxd|pxi)\b")


def sources_to_rebuild(environment: Environment, copy: WorkCopy, snapshot: Snapshot, command: str) -> list[str]:
    """Returns the changed files that the tests would miss, unless they were compiled first."""
    if environment.trusted_tree in ("", snapshot.tree) or _COMPILES_FIRST.search(command):
        return []
    is_python = environment.plan.language == "Python" if environment.plan else _STARTS_PYTHON.search(command)
    if not is_python:
        return []
    changed = replace(snapshot, tree=environment.trusted_tree).changed(snapshot)
    sources = [path for path in changed if is_source_of_extension(path)]
    folders = {
        PurePosixPath(snapshot.subfolder),
        *(folder for path in sources for folder in PurePosixPath(path).parents),
    }
    packaging = [str(folder / name) for folder in folders for name in ("setup.py", "pyproject.toml")]
    is_package = any(path in snapshot.entries for path in packaging)
    return sources if sources and (is_package or built_extensions(copy, snapshot)) else []


def built_extensions(copy: WorkCopy, snapshot: Snapshot) -> list[Path]:
    """Returns the extension modules that the work copy has from the build, by their paths in the project."""
    files = []
    for product in copy.product_paths(snapshot):
        path = copy.root / product
        if has_no_link(path, copy.root):
            files += [path, *(Path(folder, name) for folder, _, names in os.walk(path) for name in names)]
    return sorted(file.relative_to(copy.root) for file in files if file.suffix == ".so" and file.is_file())


def remove_cython_output(copy: WorkCopy, snapshot: Snapshot, sources: list[str]) -> None:
    """Removes the C files that Cython has written. A setup.py may compile those, and ignore their changed source."""
    if not any(map(_CYTHON_SUFFIX.search, sources)):
        return
    for path in snapshot.entries:
        if path.endswith(".pyx") and has_no_link((copy.root / path).parent, copy.root):
            remove_path((copy.root / path).with_suffix(".c"))
            remove_path((copy.root / path).with_suffix(".cpp"))


def rebuild_line(copy: WorkCopy, extensions: list[Path], probe: Path) -> str:
    paths = [probe / "patchbay_rebuild.py", *(copy.root_in_sandbox / extension for extension in extensions)]
    return f"python {shlex.join(map(str, paths))}"


def report_without_extensions(sources: list[str]) -> Report:
    problem = f"{NOT_REBUILT} The environment has no extension module that is built from {list_first_few(sources)}."
    return Report(problem=problem, exit_code=1)


def report_of_failed_rebuild(result: Result, copy: WorkCopy, sources: list[str]) -> Report:
    """Blames the patch only if the compiler names an error in a file that it changes."""
    output = readable_output(result, copy.root_in_sandbox)
    errors = [line for line in output.splitlines() if _is_error_in(line, sources)]
    if errors:
        problem = f"{DOES_NOT_COMPILE} {errors[0][:200]}"
    else:
        problem = f"{NOT_REBUILT} “setup.py build_ext” could not compile {list_first_few(sources)} here."
    return Report(
        problem=problem, exit_code=result.exit_code or 1, output=output[-OUTPUT_KEPT:], seconds=result.seconds
    )


def _is_error_in(line: str, sources: list[str]) -> bool:
    match = _DIAGNOSTIC.match(line)
    if match is None or PurePosixPath(match["path"]).name not in {PurePosixPath(path).name for path in sources}:
        return False
    # Cython puts "warning" before the path, and no word at all before an error.
    return bool(match["error"] or _CYTHON_SUFFIX.search(match["path"]))
