import sys

import pytest

from core import InputError
from core.environments.build import prepare_environment
from core.environments.failures import SetupFailed
from core.environments.plan import Plan
from core.environments.planning import propose_plan
from core.environments.project_files import ProjectFiles
from core.environments.python.project import Project
from core.repo import find_repository
from core.repo.capture import capture
from core.validate.runner import RunnerRequest, open_runner
from sandbox import Limits
from sandbox.docker import Docker
from tests.support.components import working_sandbox
from tests.support.repos import CALC, commit, git, write_files

PROJECT = '[project]\nname = "calc"\nversion = "1"\n'
RUNNING = f"3.{sys.version_info.minor}"


@pytest.mark.parametrize(
    ("files", "arguments"),
    [
        ({"pyproject.toml": PROJECT + "[dependency-groups]\ndev = []\ntests = []"}, "-e . --group tests"),
        ({"pyproject.toml": PROJECT + "[project.optional-dependencies]\ndev = []\ndocs = []"}, "-e '.[dev]'"),
        ({"setup.py": "setup(extras_require={'Testing': [], 'docs': []})"}, "-e '.[Testing]'"),
        ({"setup.py": "EXTRAS = {'tests': []}\nsetup(extras_require=EXTRAS)"}, "-e '.[tests]'"),
        ({"setup.py": "", "setup.cfg": "[options.extras_require]\ntest = mock"}, "-e '.[test]'"),
        ({"setup.py": "", "requirements/tests.txt": "", "requirements-dev.txt": ""}, "-e . -r requirements/tests.txt"),
        ({"setup.py": "", "tox.ini": "[testenv]\ndeps =\n  mock>=4\n  py27: six\n  -r x.txt"}, "-e . 'mock>=4'"),
        (
            {"pyproject.toml": "[build-system]\nrequires = []\n[tool.poetry.dev-dependencies]\nattrs = '^1'"},
            "-e . 'attrs>=1,<2'",
        ),
        ({"requirements.txt": "", "test-requirements.txt": ""}, "-r requirements.txt -r test-requirements.txt"),
    ],
)
def test_what_to_install_is_read_from_the_projects_own_files(snapshot_of, files, arguments):
    plan = propose_plan(snapshot_of(CALC | files))
    assert plan.install == (f"uv pip install {arguments} pytest",)
    assert plan.why


@pytest.mark.parametrize(
    "files", [{}, {"pyproject.toml": PROJECT + "dependencies = []"}, {"pyproject.toml": "[broken"}]
)
def test_a_project_that_declares_nothing_needs_no_build(snapshot_of, files):
    assert propose_plan(snapshot_of(CALC | files)).summary() == ["Patchbay's own Python", "python -m pytest"]


@pytest.mark.parametrize(
    ("stated", "version"),
    [
        ("python_requires='>=3.8'", RUNNING),
        ("python_requires='>=3.19'", "3.19"),
        ("python_requires='==3.9.7'", "3.9"),
        ("'Python :: 3.9'", "3.9"),
    ],
)
def test_the_python_version_is_one_that_the_project_supports(snapshot_of, stated, version):
    assert propose_plan(snapshot_of({"setup.py": stated})).python == version


def test_a_lock_file_pins_the_versions_and_pytests_options_name_its_plugins(snapshot_of):
    own = '[[package]]\nname = "calc"\nversion = "1"\nsource = { editable = "." }\n'
    other = '[[package]]\nname = "six"\nversion = "1.16.0"\nsource = { registry = "any" }\n'
    snapshot = snapshot_of({"setup.py": "", "uv.lock": own + other, "pytest.ini": "[pytest]\nasyncio_mode = auto"})
    assert propose_plan(snapshot).install[1] == 'uv pip install pytest pytest-asyncio -c "$LOCKED"'
    assert Project(ProjectFiles(snapshot)).lock_file() == ("uv.lock", ["six==1.16.0"])


def test_the_user_beats_patchbay_toml_which_beats_the_guess(snapshot_of):
    stated = '\ufeffPython = "3.10"\r\ninstall = "make deps"\r\ntest = "make check"\r\n'
    snapshot = snapshot_of({"setup.py": "", "manage.py": "", "patchbay.toml": stated})
    assert propose_plan(snapshot).summary() == ["A new environment, with Python 3.10", "make deps", "make check"]
    assert propose_plan(snapshot, python="/my/python", command="mine").summary() == ["/my/python", "mine"]
    assert propose_plan(snapshot_of({"manage.py": ""})).command == "python manage.py test"
    assert "pytest" in propose_plan(snapshot_of({"manage.py": "", "setup.cfg": "[tool:pytest]\nx = 1"})).command


@pytest.mark.parametrize("stated", ["network = true", "python = './mine'", "python = 3.10", "test = "])
def test_a_mistake_in_patchbay_toml_is_named_and_it_can_grant_nothing(snapshot_of, stated):
    with pytest.raises(InputError, match=r"patchbay\.toml"):
        propose_plan(snapshot_of({"patchbay.toml": stated}))


VERSIONED = """\
[build-system]
requires = ["setuptools", "setuptools-scm"]
[project]
name = "calc"
dynamic = ["version"]
dependencies = ["six"]
[tool.setuptools_scm]
version_file = "src/calc/_version.py"
"""
BY_SUBPROCESS = """\
import subprocess, sys, six, calc._version
def test_version(): assert calc._version.version == "2.5"
def test_in_a_clean_process():
    subprocess.run([sys.executable, "-I", "-c", "import calc; assert calc.RIGHT"], check=True)
"""


@pytest.mark.slow
@pytest.mark.parametrize("name", ["bubblewrap", "docker"])
def test_an_environment_is_built_once_and_every_process_in_it_imports_the_patched_copy(home, tmp_path, name):
    files = {"pyproject.toml": VERSIONED, "src/calc/__init__.py": "RIGHT = True", "tests/test_it.py": BY_SUBPROCESS}
    repo = tmp_path / "repo"
    commit(repo, files)
    git(repo, "tag", "v2.5")
    origin = capture(home, find_repository(str(repo)))
    sandbox = working_sandbox(name)
    snapshot = origin.snapshot(home)
    environment = prepare_environment(propose_plan(snapshot), origin, snapshot, sandbox)
    patched = snapshot.with_files({"src/calc/__init__.py": b"RIGHT = None"})
    with open_runner(home, environment, Limits(), 1) as runner:
        assert len(runner.run(snapshot, RunnerRequest(command="python -m pytest")).passed) == 2
        assert runner.run(patched, RunnerRequest(command="python -m pytest")).failing == [
            "tests/test_it.py::test_in_a_clean_process"
        ]
    marker = environment.built / "marker"
    marker.touch()
    assert prepare_environment(propose_plan(patched), origin, patched, sandbox).identity == environment.identity
    assert marker.exists()


@pytest.mark.slow
def test_a_failed_build_gives_its_log_and_what_to_change(home, tmp_path):
    origin = capture(home, find_repository(str(write_files(tmp_path / "repo", CALC))))
    plan = Plan(kind="build", python=RUNNING, install=["uv pip install --no-index 'six>1' 'six<1'"])
    with pytest.raises(SetupFailed, match="cannot all be met") as raised:
        prepare_environment(plan, origin, origin.snapshot(home), working_sandbox("bubblewrap"))
    assert "six" in raised.value.log


def test_in_an_image_laid_out_as_swe_benchs_the_work_copy_replaces_its_project(home, tmp_path):
    base = working_sandbox("docker")
    recipe = f"""\
FROM {base.image}
RUN mkdir -p /opt/miniconda3/envs /testbed/calc && python3 -m venv --without-pip /opt/miniconda3/envs/testbed \\
 && echo /testbed > $(echo /opt/miniconda3/envs/testbed/lib/*/site-packages)/calc.pth \\
 && echo 'V = 7' > /testbed/calc/_version.py && echo 'half = None' > /testbed/calc/ops.py
WORKDIR /testbed
"""
    context = write_files(tmp_path / "image", {"Dockerfile": recipe})
    list(base._api.build(str(context), tag="patchbay-test-bed", rm=True, network_mode="none"))
    origin = capture(home, find_repository(str(write_files(tmp_path / "repo", CALC))))
    snapshot = origin.snapshot(home)
    environment = prepare_environment(Plan(kind="image", image="patchbay-test-bed"), origin, snapshot, Docker())
    command = "cd / && python -I -c 'from calc import ops, _version; assert ops.half(4) + _version.V == 9'"
    with open_runner(home, environment, Limits(), 1) as runner:
        report = runner.run(snapshot, RunnerRequest(command=command))
    assert len(report.passed) == 1, report.output
    assert str(environment.python) == "/opt/miniconda3/envs/testbed/bin/python"
