import random
import re
import sys
from pathlib import Path

import pytest

from core.environments.ecosystems import PYTHON
from core.environments.plan import Plan
from core.environments.project_files import ProjectFiles
from core.environments.python.installed_pythons import find_installed_python
from core.environments.python.listed_packages import ListedPackages
from core.environments.python.optional_packages import with_optional_packages
from core.environments.python.python_downloads import python_download_variables
from core.environments.python.start_check import HEADING
from tests.support.repos import write_files

PLAN = Plan(kind="build", python="3.11", install=["uv pip install -e ."], may_mend=True)
LISTS = {
    "pyproject.toml": "[project]\nname = 'calc'\nkeywords = ['utils']\ndependencies = ['PyYAML>=5']\n"
    "[dependency-groups]\nlint = ['ruff', {include-group = 'x'}]\n"
    "[tool.poetry.group.x.dependencies]\nPillow = '^9'\nprivate = {git = 'somewhere'}",
    "setup.py": "EXTRAS = {'fast': ['ujson; python_version < \"3\"']}\nsetup(packages=['helpers'])",
    "tox.ini": "[testenv]\ndeps =\n  py27: mock>=1\n  -r other.txt",
    "requirements/ci.txt": "psycopg2-binary==2.9 \\\n  --hash=sha256:00\ncalc\nmine @ https://example.invalid/m.zip",
    "Pipfile": "[dev-packages]\nfreezegun = '*'",
    "ci/environment.yml": "channels:\n  - forge\ndependencies:\n  - dask=2.1",
    ".github/workflows/test.yml": "      - run: pip install -r dev.txt 'toolz<1' Django==${{ matrix.django }}",
    "ci/install.sh": "conda install --yes -c forge -n testing numpy",
    "calc/__init__.py": "",
}


@pytest.fixture
def files(snapshot_of):
    return ProjectFiles(snapshot_of(LISTS))


def test_only_requirements_count_as_listed(files):
    expected = "PyYAML>=5 ruff Pillow ujson mock>=1 psycopg2-binary==2.9 calc freezegun dask toolz<1 numpy"
    assert set(ListedPackages(files).anywhere.values()) == set(expected.split())
    assert list(ListedPackages(files).for_running) == ["pyyaml"]


def test_damaged_lists_never_yield_an_option_or_a_url(snapshot_of):
    generator = random.Random(1)
    damaged = {}
    for number in range(12):
        for path, text in LISTS.items():
            cut = generator.randrange(len(text) + 1)
            damaged[f"p{number}/{Path(path).name}"] = text[:cut] + generator.choice("\0-[\n'#= ") + text[cut + 1 :]
    listed = ListedPackages(ProjectFiles(snapshot_of(damaged))).anywhere.values()
    assert listed
    assert all(requirement[0].isalnum() and "://" not in requirement for requirement in listed)


def test_a_missing_module_is_installed_only_under_a_listed_name(files):
    modules = ["yaml", "PIL.Image", "psycopg2", "pkg_resources", "calc._version", "utils", "helpers", "private", "mine"]
    log = "\n".join([HEADING, *(f"No module named '{module}'" for module in modules)])
    plan = PLAN.but(install=["uv sync --frozen"])
    mended = PYTHON.mend(plan, log, files).plan
    assert mended.install[1:] == ("uv pip install 'PyYAML>=5' Pillow psycopg2-binary==2.9 'setuptools<81'",)
    assert PYTHON.mend(mended, log, files) is None


@pytest.mark.parametrize(
    ("log", "version"),
    [
        ("the current Python version (3.11.7) does not satisfy Python>=3.12 and a==1 depends on", "3.12"),
        ("which is incompatible with the project's Python requirement: `>=3.8, <3.10` (from", "3.9"),
        ("The currently activated Python version 3.11.7 is not supported by the project (^3.13).", "3.13"),
        ("we only found wheels for `a` (v2) with the following Python ABI tags: `cp37m`, `cp38`", "3.8"),
        (f"{HEADING}\nAttributeError: module 'collections' has no attribute 'Mapping'", "3.9"),
        ("Failed to build `pyyaml==3`\nfatal error: longintrepr.h: No such file or directory", "3.10"),
        ("Failed to build `pyyaml==3`\nx.c:1:2: error: 'PyThreadState' has no member named 'exc_type'", "3.9"),
    ],
)
def test_the_python_that_the_log_asks_for_is_tried(files, log, version):
    assert PYTHON.mend(PLAN, log, files).plan == PLAN.but(python=version)


def test_what_pulls_in_a_package_that_will_not_build_is_left_out_unless_the_project_needs_it(files):
    log = "Failed to build `inner==1`\nhint: `inner` (v1) was included because `{}` (v2) depends on `inner`"
    plan = PLAN.but(install=["uv sync --frozen"])
    assert PYTHON.mend(plan, log.format("ruff"), files).plan.install == ("uv sync --no-install-package ruff --frozen",)
    assert PYTHON.mend(PLAN, log.format("pyyaml"), files) is None


@pytest.mark.parametrize("line", ["poetry install", "pdm sync", "pipenv sync --dev", "uv sync --locked"])
def test_a_lock_files_own_tool_gives_way_to_uv_pip(files, line):
    mend = PYTHON.mend(PLAN.but(install=[line]), "The lock file is outdated.", files)
    assert mend.plan.install[0].startswith("uv pip install")
    assert mend.description.startswith(line.split()[0])


def test_a_dependency_that_took_on_the_projects_version_is_built_again_without_it(files):
    log = "Failed to download and build `a==1.8`\nPackage metadata version `2` does not match given version `1.8`"
    first, second = PYTHON.mend(PLAN, log, files).plan.install
    assert first.startswith("unset SETUPTOOLS_SCM_PRETEND_VERSION")
    assert second == "uv pip install --refresh-package a -e ."


def test_a_benchmark_gets_the_listed_packages_that_its_tests_import(snapshot_of):
    test = "import yaml, os\nimport unlisted\ntry:\n    from PIL import Image\npytest.importorskip('dask.array')"
    plan = with_optional_packages(PLAN, ProjectFiles(snapshot_of(LISTS | {"tests/test_it.py": test})))
    assert plan.install[1].startswith("for pair in dask:dask pillow:PIL; do ")


@pytest.mark.parametrize(
    ("log", "named"),
    [
        ("Failed to build `psycopg2==2.9`\nError: pg_config executable not found.", "psycopg2 .* PostgreSQL's client"),
        ("Failed to build `a==1`\nfatal error: Python.h: No such file or directory", "a .* Python's headers"),
        ("Failed to build `a==1`\nerror: [Errno 2] No such file or directory: 'gcc'", "a .* a compiler"),
        ("Failed to build `a==1`\nPackage 'cairo', required by 'x', not found\nNo package 'cairo' found", "cairo"),
        ("No solution found\nBecause absent was not found in the package registry", "no release of absent"),
    ],
)
def test_the_advice_on_a_build_names_what_is_missing(log, named):
    assert re.search(named, PYTHON.advice(PLAN, log))


@pytest.mark.parametrize(
    ("log", "named"),
    [
        ('connection to server at "localhost" (127.0.0.1), port 5432 failed: Connection refused', "PostgreSQL"),
        ("Error 111 connecting to localhost:6379. Connection refused.", "Redis"),
        ("ImportError: libGL.so.1: cannot open shared object file", "libGL.so.1"),
        ("ModuleNotFoundError: No module named 'lxml'", "lxml"),
    ],
)
def test_the_advice_on_tests_names_what_is_missing(log, named):
    assert named in PYTHON.advice_on_tests(log)
    assert PYTHON.advice_on_tests("assert 5432 == 6379") is None


def install_stand_in(prefix, version="3.77.1"):
    """Writes a program that describes itself as a Python in this prefix."""
    files = {"bin/python3.77": f"#!/bin/sh\necho cpython {version} {prefix}", "lib/python3.77/os.py": ""}
    (write_files(prefix, files) / "bin/python3.77").chmod(0o755)
    return prefix / "bin/python3.77"


@pytest.fixture
def user_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", f"{tmp_path}/.local/bin:.")
    for name in ("PYENV_ROOT", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "UV_PYTHON_INSTALL_DIR", "UV_PYTHON_DOWNLOADS"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


@pytest.mark.parametrize(
    "place", [".pyenv/versions/3.77.1", ".local/share/uv/python/cpython-3.77.1", "miniforge3", "miniconda3/envs/old"]
)
def test_a_python_is_found_under_the_home_folder_and_only_its_own_parts_are_shown(user_home, place):
    executable = install_stand_in(user_home / place)
    found = find_installed_python("3.77")
    assert found.executable == executable
    assert all(user_home / place in folder.parents for folder in found.folders)
    assert find_installed_python("3.77.2") is None


def test_of_a_python_in_the_users_own_prefix_nothing_else_is_shown(user_home):
    executable = install_stand_in(user_home / ".local")
    assert find_installed_python("3.77").folders == (executable, user_home / ".local/lib/python3.77")


def test_a_link_on_the_path_leads_to_the_installation_and_the_newest_release_is_preferred(user_home):
    install_stand_in(user_home / ".pyenv/versions/3.77.9", "3.77.9")
    newest = install_stand_in(user_home / ".pyenv/versions/3.77.10", "3.77.10")
    assert find_installed_python("3.77").executable == newest
    linked = install_stand_in(user_home / "elsewhere")
    (user_home / ".local/bin").mkdir(parents=True)
    (user_home / ".local/bin/python3.77").symlink_to(linked)
    assert find_installed_python("3.77").executable == linked
    assert find_installed_python(f"3.{sys.version_info.minor}")


def test_the_users_mirror_is_passed_on_unless_it_holds_a_password(user_home, monkeypatch):
    write_files(user_home, {".config/uv/uv.toml": "python-install-mirror = 'https://mirror.invalid'"})
    monkeypatch.delenv("UV_PYTHON_INSTALL_MIRROR", raising=False)
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS_JSON_URL", "https://me:secret@mirror.invalid/list.json")
    assert python_download_variables() == {"UV_PYTHON_INSTALL_MIRROR": "https://mirror.invalid"}
