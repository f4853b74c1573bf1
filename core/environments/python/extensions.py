"""A Python project may have compiled extension modules. This module provides what compiles them again, offline."""

import re
import shlex
from pathlib import Path

from core.environments.plan import Plan
from core.environments.project_files import ProjectFiles
from core.environments.python.install_lines import date_options
from core.environments.python.listed_packages import ListedPackages
from core.repo.paths import is_test

COMPILED_SOURCE = re.compile(
    r"\.(c|cc|cpp|cxx|cu|h|hh|hpp|hxx|pyx|pxd|pxi|rs|f|f90|f95|pyf)(\.(in|src|templ|tp))?$", re.IGNORECASE
)
"""This finds the suffix of a file that is compiled, or of a template for one."""
_NO_PART_OF_THE_PACKAGE = re.compile(r"(^|/)(docs?|examples?|benchmarks?)/")


def is_source_of_extension(path: str) -> bool:
    return bool(COMPILED_SOURCE.search(path)) and not is_test(path) and not _NO_PART_OF_THE_PACKAGE.search(path)


def lines_for_build_tools(plan: Plan, files: ProjectFiles, folder: Path) -> list[str]:
    """Returns the lines that keep the build's own requirements in a folder, since an installer discards them."""
    backend = files.pyproject_table("build-system").get("build-backend")
    uses_setuptools = "setup.py" in files.paths or backend == "setuptools.build_meta"
    if not uses_setuptools or not any(map(is_source_of_extension, files.paths)):
        return []
    arguments = ["--quiet", "--target", str(folder), *ListedPackages(files).for_building]
    install = " ".join(["UV_COMPILE_BYTECODE=0 uv pip install", shlex.join(arguments), *date_options(plan)])
    return [f'{install} 2>/dev/null || echo "The tools for compiling a patch could not be installed."']
