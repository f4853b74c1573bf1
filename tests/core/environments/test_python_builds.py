"""These tests build real environments for Python projects whose first plan fails, or that lack their Python."""

import json
import re
import subprocess
import sys
import tarfile
import threading
from datetime import date
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from platform import machine

import pytest

from core.environments.build import prepare_environment
from core.environments.failures import SetupFailed
from core.environments.plan import Plan
from core.environments.python.old_commits import exclude_newer_options
from core.repo import find_repository
from core.repo.capture import capture
from core.validate.runner import RunnerRequest, open_runner
from sandbox import Limits
from tests.support.components import require, working_sandbox
from tests.support.repos import CALC, write_files

pytestmark = pytest.mark.slow
RUNNING = f"3.{sys.version_info.minor}"
UNITTEST = "import unittest\nclass Test(unittest.TestCase):\n    def test_it(self):\n        {}\n"


@pytest.fixture
def build(home, tmp_path, monkeypatch):
    """Returns a function that builds a project with a plan which may be mended. uv downloads no Python."""
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")

    def build(files, *install, python=RUNNING, command="python -m unittest", sandbox="bubblewrap"):
        origin = capture(home, find_repository(str(write_files(tmp_path / "repo", files))))
        snapshot = origin.snapshot(home)
        plan = Plan(kind="build", python=python, install=install, command=command, may_mend=True)
        return prepare_environment(plan, origin, snapshot, working_sandbox(sandbox)), snapshot

    return build


def run_tests(environment, snapshot):
    with open_runner(snapshot.home, environment, Limits(), 1) as runner:
        return runner.run(snapshot, RunnerRequest(command=environment.plan.command))


def pack_system_python(archive):
    """Packs Debian's Python as uv's downloads are packed, and returns its minor version."""
    executable = Path("/usr/bin/python3").resolve()
    library = Path("/usr/lib", executable.name)
    require(None if library.is_dir() else "The system has no Python.")
    with tarfile.open(archive, "w:gz", compresslevel=1, dereference=True) as tar:
        tar.add(executable, f"python/bin/{executable.name}")
        for file in library.rglob("*"):
            is_needless = re.search(r"__pycache__|/config-|/test/|sitecustomize|EXTERNALLY|__linux_", str(file))
            if file.is_file() and not is_needless:
                tar.add(file, f"python/lib/{executable.name}/{file.relative_to(library)}")
    return int(executable.name.partition(".")[2])


@pytest.fixture
def downloadable_python(tmp_path, monkeypatch, build):
    """Serves a Python on loopback, under a version that no machine has installed. Yields that version."""
    folder = tmp_path / "mirror"
    folder.mkdir()
    minor = pack_system_python(folder / "python.tar.gz")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        release = {"name": "cpython", "major": 3, "minor": minor, "patch": 99, "url": f"{address}/python.tar.gz"}
        release |= {"arch": {"family": machine()}, "os": "linux", "libc": "gnu"}
        (folder / "list.json").write_text(json.dumps({f"cpython-3.{minor}.99-linux-{machine()}-gnu": release}))
        monkeypatch.setenv("UV_PYTHON_DOWNLOADS_JSON_URL", f"{address}/list.json")
        monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "automatic")
        threading.Thread(target=server.serve_forever).start()
        yield f"3.{minor}.99"
        server.shutdown()


@pytest.mark.parametrize("sandbox", ["bubblewrap", "docker"])
def test_a_python_that_uv_downloads_outlasts_the_build(build, downloadable_python, tmp_path, monkeypatch, sandbox):
    monkeypatch.setenv("HOME", str(tmp_path / "empty"))
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    monkeypatch.delenv("PYENV_ROOT", raising=False)
    test = UNITTEST.format("import sys; assert '/downloads-' in sys.base_prefix, sys.base_prefix")
    environment, snapshot = build({"test_it.py": test}, python=downloadable_python, sandbox=sandbox)
    report = run_tests(environment, snapshot)
    assert (report.passed, environment.mends) == (["test_it.Test.test_it"], ()), report.explanation


def test_a_python_that_cannot_be_had_gives_way_to_an_installed_one(build):
    environment, snapshot = build({"test_it.py": UNITTEST.format("pass")}, python="3.19")
    assert environment.mends[0].startswith("Python 3.19 could not be downloaded, so the installed 3.")
    assert run_tests(environment, snapshot).passed


def test_listed_packages_and_known_plugins_are_added_and_no_other(build):
    files = {
        "docs/requirements.txt": "six",
        "tests/test_six.py": "import six\ndef test_it(mocker): pass",
        "tests/test_unlisted.py": "import idna",
        "tests/test_fine.py": "def test_it(): pass",
        "tests/test_old.py": "from collections import Mapping",
    }
    install = ("export UV_COMPILE_BYTECODE=0", "uv pip install pytest")
    environment, snapshot = build(CALC | files, *install, command="python -m pytest")
    assert environment.plan.install[2:] == ("uv pip install six", "uv pip install pytest-mock")
    report = run_tests(environment, snapshot)
    assert (len(report.passed), report.failing) == (4, ["tests/test_old.py", "tests/test_unlisted.py"])
    assert environment.plan.python == RUNNING


NEEDS_A_HEADER = {
    "vendor/native/pyproject.toml": "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n"
    "[project]\nname = 'native'\nversion = '1'",
    "vendor/native/backend.py": "raise SystemExit('n.c:1:10: fatal error: sane/sane.h: No such file or directory')",
}


def with_source_distribution(tmp_path):
    """Returns the files of a project whose own index has the package `native`, which cannot be built."""
    folder = write_files(tmp_path, NEEDS_A_HEADER) / "vendor"
    subprocess.run(["tar", "czf", "native-1.tar.gz", "native"], cwd=folder, check=True)
    return {
        "packages/native-1.tar.gz": (folder / "native-1.tar.gz").read_bytes(),
        "uv.toml": "no-index = true\nfind-links = ['packages']",
        "test_it.py": UNITTEST.format("pass"),
    }


def test_a_development_requirement_that_will_not_build_is_left_out(build, tmp_path):
    files = with_source_distribution(tmp_path) | {"requirements-dev.txt": "native"}
    environment, snapshot = build(files, "uv pip install -r requirements-dev.txt")
    assert [mend.split()[0] for mend in environment.mends] == ["native"]
    assert run_tests(environment, snapshot).passed


def test_a_needed_package_that_will_not_build_is_named_with_what_it_lacks(build, tmp_path):
    files = with_source_distribution(tmp_path) | {"requirements.txt": "native"}
    with pytest.raises(SetupFailed, match=r"native cannot be built without the system library that has sane/sane\.h"):
        build(files, "uv pip install -r requirements.txt")


def test_without_an_editable_install_a_clean_process_still_imports_the_patched_code(build):
    in_clean_process = "subprocess.run([sys.executable, '-I', '-c', 'import calc; assert calc.RIGHT'], check=True)"
    files = {
        "pyproject.toml": "[build-system]\nrequires = ['setuptools==62.6.0', 'wheel']\n"
        "build-backend = 'setuptools.build_meta'\n[project]\nname = 'calc'\ndynamic = ['version']",
        "src/calc/__init__.py": "RIGHT = True",
        "test_it.py": UNITTEST.format(f"import subprocess, sys; {in_clean_process}"),
    }
    environment, snapshot = build(files, "uv pip install -e .")
    assert len(environment.mends) == 1
    assert run_tests(environment, snapshot).passed
    assert run_tests(environment, snapshot.with_files({"src/calc/__init__.py": b"RIGHT = None"})).failing


def test_an_application_that_is_no_package_gets_its_dependencies(build):
    files = {
        "pyproject.toml": "[project]\nname = 'app'\nversion = '1'\n[project.optional-dependencies]\ntest = ['six']",
        "shop/__init__.py": "",
        "billing/__init__.py": "",
        "test_it.py": UNITTEST.format("import six, shop"),
    }
    environment, snapshot = build(files, "uv pip install -e '.[test]'")
    assert environment.plan.install == ("uv pip install -r pyproject.toml --extra test",)
    assert run_tests(environment, snapshot).passed


def test_a_package_without_a_release_of_that_time_is_exempt_from_the_date(build):
    line = f"uv pip install 'six>=1.16' {exclude_newer_options(date(2019, 5, 1))}"
    environment, _ = build({"test_it.py": UNITTEST.format("pass")}, line)
    assert environment.mends == ("No release of six from that time can be installed, so a later one is allowed.",)


def test_djangos_tests_are_loaded_but_not_run_by_the_check(build):
    files = {
        "manage.py": "import os, sys\nfrom django.core.management import execute_from_command_line as run\n"
        "os.environ['DJANGO_SETTINGS_MODULE'] = 'settings'\nrun(sys.argv)",
        "settings.py": "SECRET_KEY = 'x'",
        "tox.ini": "[testenv]\ndeps = py3: six",
        "test_it.py": "import six\n" + UNITTEST.format("open('ran', 'w').close()"),
    }
    install = "UV_COMPILE_BYTECODE=0 uv pip install django"
    environment, snapshot = build(files, install, command="python manage.py test")
    assert environment.plan.install == (install, "uv pip install six")
    assert not (environment.built / "ran").exists()
    assert run_tests(environment, snapshot).passed
