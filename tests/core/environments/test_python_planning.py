import random
import subprocess
import sys

import pytest
from packaging.requirements import Requirement
from uv import find_uv_bin

from core.environments.build import prepare_environment
from core.environments.ecosystems import PYTHON
from core.environments.planning import propose_plan
from core.environments.project_files import ProjectFiles
from core.environments.python.poetry import specifiers_of
from core.environments.python.project import Project
from core.environments.python.recipes import Recipe
from core.environments.python.stated_installs import needs_stated_in
from core.environments.python.stated_runs import stated_runs
from core.repo import find_repository
from core.repo.capture import capture
from core.validate.commands import can_select_tests, command_for_files
from core.validate.runner import RunnerRequest, open_runner
from sandbox import Limits
from tests.support.components import working_sandbox
from tests.support.repos import write_files

APPLICATION = '[project]\nname = "calc"\nversion = "1"\ndependencies = ["six"]\n'
PACKAGE = APPLICATION + '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
POETRY = '[tool.poetry]\nname = "calc"\n[tool.poetry.dependencies]\npython = "^3.18"\nsix = "^1.2"\n'
LOCK = '[[package]]\nname = "six"\nversion = "1.16.0"\n'
A_TEST = "def test_it():\n    assert True\n"
SYNC = 'uv sync --frozen --active --inexact --python "$VIRTUAL_ENV"'
TOOL = 'uv tool run --python "$VIRTUAL_ENV"'
TOX = """\
[tox]
envlist = lint, py3{8-19}-dj{42, 52, main}
[base]
deps = mock
[testenv]
deps =
    {[base]deps}
    -r{toxinidir}/ci/more.txt  # A comment
    dj42: Django<5
    dj52: Django<6
    djmain: https://example.invalid/main.zip
    !dj52: six
extras = yaml
setenv =
    DJANGO_SETTINGS_MODULE = settings
    PYTHONPATH = {toxinidir}{:}{toxinidir}/tests
    PYTHONWARNINGS = all
commands = coverage run -m django test {posargs}
"""


def workflow(*lines, versions="[]", variables="{}"):
    steps = "".join(f"      - run: {line}\n" for line in lines)
    text = f"""\
jobs:
  test:
    env: {variables}
    strategy: {{matrix: {{python: {versions}}}}}
    steps:
      - with:
          python-version: ${{{{ matrix.python }}}}
{steps}"""
    return {".github/workflows/tests.yml": text}


@pytest.fixture
def plan_of(snapshot_of):
    return lambda files: propose_plan(snapshot_of(files))


@pytest.mark.parametrize(
    ("files", "arguments"),
    [
        (
            {"pyproject.toml": APPLICATION + "[dependency-groups]\ndev = []", "app/a.py": "", "migrations/b.py": ""},
            "-r pyproject.toml --group dev",
        ),
        ({"pyproject.toml": PACKAGE + "[dependency-groups]\nci = ['pytest']"}, "-e . --group ci"),
        ({"pyproject.toml": PACKAGE + "[tool.uv]\ndev-dependencies = ['mock']"}, "-e . mock"),
        ({"pyproject.toml": PACKAGE + "[tool.pdm.dev-dependencies]\ntest = ['mock']\ndoc = ['furo']"}, "-e . mock"),
        ({"pyproject.toml": PACKAGE + "[tool.hatch.envs.hatch-test]\ndependencies = ['mock']"}, "-e . mock"),
        ({"pyproject.toml": POETRY}, "'six>=1.2,<2'"),
        ({"Pipfile": "[packages]\nsix = '*'\n[dev-packages]\nmock = {version = '>=4'}"}, "six 'mock>=4'"),
        (
            {"setup.py": "", "noxfile.py": "def tests(session):\n  session.install('.[all]', 'mock')"},
            "-e '.[all]' mock",
        ),
        (
            {"setup.py": "", "ci.txt": ""} | workflow("pip install -U pip mock -r ci.txt -r gone.txt", "pytest"),
            "-e . -r ci.txt mock",
        ),
    ],
)
def test_the_packages_for_tests_are_found_wherever_a_tool_lists_them(plan_of, files, arguments):
    assert plan_of(files).install == (f"uv pip install {arguments} pytest",)


def test_tox_gives_the_packages_variables_and_command_of_its_newest_released_environment(plan_of):
    plan = plan_of({"setup.py": "", "tox.ini": TOX, "ci/more.txt": "", "tests/settings.py": ""})
    assert plan.install == ("uv pip install -e '.[yaml]' -r ci/more.txt mock 'Django<6' django",)
    assert plan.command == 'DJANGO_SETTINGS_MODULE=settings PYTHONPATH="$PYTHONPATH:$PWD/tests" python -m django test'
    assert can_select_tests(plan.command)


@pytest.mark.parametrize(
    ("files", "line"),
    [
        (
            {"uv.lock": LOCK, "pyproject.toml": APPLICATION + "[project.optional-dependencies]\nyaml = ['pyyaml']"}
            | workflow("uv run --all-extras pytest"),
            f"{SYNC} --extra yaml",
        ),
        (
            {"poetry.lock": LOCK, "pyproject.toml": POETRY + "[tool.poetry.group.test]\n[tool.poetry.group.docs]"},
            f"{TOOL} poetry install --no-interaction --with test --without docs --no-root",
        ),
        (
            {
                "pdm.lock": "[metadata]\ngroups = ['test']\n" + LOCK,
                "pyproject.toml": PACKAGE + "[dependency-groups]\ntest = []\ndev = []",
            },
            f"{TOOL} --from 'pdm[locked]' pdm sync --group test",
        ),
        (
            {"Pipfile.lock": '{"default": {"six": {"version": "==1.16.0"}}}', "Pipfile": "[packages]\nsix = '*'"},
            f"{TOOL} pipenv sync --dev",
        ),
    ],
)
def test_a_lock_file_is_installed_by_its_own_tool(snapshot_of, files, line):
    snapshot = snapshot_of(files)
    assert propose_plan(snapshot).install == (line, 'uv pip install pytest -c "$LOCKED"')
    assert Project(ProjectFiles(snapshot)).lock_file().requirements == ["six==1.16.0"]


@pytest.mark.parametrize(
    ("files", "version"),
    [
        ({"pyproject.toml": POETRY}, "3.18"),
        ({".python-version": "3.9.2\n"}, "3.9"),
        ({"Pipfile": '[requires]\npython_version = "3.10"'}, "3.10"),
        (workflow("python manage.py test", versions="[3.18, 3.17, pypy3.11]"), "3.17"),
        (
            workflow("tox", versions=f"[3.9, 3.{sys.version_info.minor}]") | {".python-version": "3.9"},
            f"3.{sys.version_info.minor}",
        ),
    ],
)
def test_the_version_of_python_is_one_that_the_project_states(plan_of, files, version):
    assert plan_of({"requirements.txt": ""} | files).python == version


@pytest.mark.parametrize(
    ("files", "arguments"),
    [
        ({"tests.py": A_TEST}, " -o 'python_files=test_*.py *_test.py tests.py'"),
        ({"test.py": A_TEST, "calc/testing.py": A_TEST}, " -o 'python_files=test_*.py *_test.py test.py'"),
        ({"calc/tests.py": "def test_odd(n):\n    return n % 2\n"}, ""),
        ({"calc/ops.py": '"""\n>>> 1\n1\n"""'}, " --doctest-modules -o testpaths=calc"),
        (
            {"a/test_a.py": "", "b/test_b.py": ""}
            | workflow("pytest -x a --cov b -m 'not slow'", "coverage run -m pytest --doctest-modules b"),
            " --doctest-modules -o 'testpaths=a b'",
        ),
        ({"a/test_a.py": ""} | workflow("pytest a", "pytest $FOLDER"), ""),
    ],
)
def test_pytest_gets_the_arguments_that_find_every_test(plan_of, files, arguments):
    assert plan_of(files).command == "python -m pytest" + arguments


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"manage.py": "", "runtests.py": "get_runner(settings)"}, "runtests.py"),
        ({"manage.py": "", "a/settings/test.py": "from .base import *"}, "manage.py test --settings=a.settings.test"),
        ({"setup.py": "", "tests/settings.py": "INSTALLED_APPS = []"}, "-m django test --settings=tests.settings"),
        ({"manage.py": "", "requirements.txt": "pytest-django"}, "-m pytest"),
        ({"manage.py": "from flask.cli import FlaskGroup"}, "-m pytest"),
    ],
)
def test_djangos_runner_is_started_with_the_settings_for_tests(plan_of, files, command):
    assert plan_of(files).command == f"python {command}"


def test_static_files_are_collected_if_the_pages_need_their_manifest(plan_of):
    settings = 'STATICFILES_STORAGE = "whitenoise.storage.CompressedManifestStaticFilesStorage"'
    plan = plan_of({"requirements.txt": "", "src/manage.py": "", "src/site/settings.py": settings})
    assert plan.install[-1] == "(cd src && python manage.py collectstatic --noinput) || true"


def test_a_suite_that_loads_its_own_tests_is_run_by_unittest(plan_of):
    files = {
        "tests/test_a.py": "def load_tests(*_): ...",
        "Makefile": "test:\n\t$(PYTHON) -m unittest discover tests\n",
    }
    assert plan_of(files).command == "python -m unittest discover tests"


def test_a_suite_with_its_own_pattern_for_files_is_run_by_unittest(plan_of):
    command = "python -m unittest discover -s tests -p '*.py'"
    assert plan_of({"tests/parsing.py": "", "Makefile": f"test:\n\t{command}\n"}).command == command


def test_of_toxs_environments_the_one_with_the_optional_package_is_followed(plan_of):
    tox = "[tox]\nenvlist = py3{8-19}-{crypto,nocrypto}\n[testenv]\nextras =\n    crypto: crypto\n"
    project = PACKAGE + '[project.optional-dependencies]\ncrypto = ["cryptography"]\n'
    assert "-e '.[crypto]'" in plan_of({"pyproject.toml": project, "tox.ini": tox}).install[0]


def test_a_packages_requirements_file_is_left_out_if_tox_lists_what_the_tests_need(plan_of):
    files = {"pyproject.toml": PACKAGE, "requirements.txt": "pytest\nblist", "tox.ini": "[testenv]\ndeps = pytest"}
    assert plan_of(files).install == ("uv pip install -e . pytest",)


def test_an_application_gets_the_variables_and_files_that_it_needs_but_no_service(plan_of):
    settings = 'KEY = env("SECRET_KEY")\nHOST = os.environ["HOST"]\nif REMOTE:\n    B = env("BUCKET")\n'
    variables = '{MODE: a b, DB_HOST: localhost, TOKEN: "${{ secrets.TOKEN }}", PYTEST_PLUGINS: other}'
    files = {"manage.py": "", "requirements.txt": "", "site/settings.py": settings, ".env.example": "HOST=h\nBUCKET=b"}
    plan = plan_of(files | workflow("mkdir data /opt/x ", "mkdir logs", "./manage.py test", variables=variables))
    assert plan.command == "MODE='a b' SECRET_KEY=only-for-tests HOST=h python manage.py test"
    assert plan.install == ("uv pip install -r requirements.txt", "mkdir -p logs")


def test_a_project_in_a_subfolder_is_installed_and_tested_there(snapshot_of):
    test_file = "backend/shop/tests.py"
    files = {"backend/requirements.txt": "", "backend/shop/__init__.py": "", test_file: A_TEST}
    snapshot = snapshot_of(files | {"backend/manage.py": ""})
    plan = propose_plan(snapshot)
    assert plan.install == ("cd backend", "uv pip install -r requirements.txt")
    assert command_for_files(snapshot, plan.command, [test_file]) == "cd backend && python manage.py test shop.tests"
    assert command_for_files(snapshot, "cd backend && pytest", [test_file]) == "cd backend && pytest ./shop/tests.py"


def test_an_examples_requirements_are_no_build_input_unless_the_plan_installs_them(plan_of):
    plan = plan_of({"requirements.txt": ""})
    path = "examples/web/requirements.txt"
    assert PYTHON.is_build_input("requirements.txt", plan)
    assert not PYTHON.is_build_input(path, plan)
    assert PYTHON.is_build_input(path, plan.but(install=[f"uv pip install -r {path}"]))


@pytest.mark.parametrize(
    ("constraint", "specifiers"),
    [
        ("^1.2.3", ">=1.2.3,<2"),
        ("^0.2.3", ">=0.2.3,<0.3"),
        ("^0.0", ">=0.0,<0.1"),
        ("~1.2.3", ">=1.2.3,<1.3"),
        ("1.2.*", "==1.2.*"),
        (">= 1.2, < 1.5", ">=1.2,<1.5"),
        ("*", ""),
    ],
)
def test_poetrys_constraints_are_translated(constraint, specifiers):
    assert specifiers_of(constraint) == specifiers


def test_any_line_of_shell_gives_only_real_requirements():
    pieces = ["pip install", "uv run", "pytest", "cd", "-r", "six>1", ".[a]", "'", "&&", "${{ a }}", "A=1", "env", "''"]
    chance = random.Random(1)
    for _ in range(500):
        recipe = Recipe.from_shell("", [" ".join(chance.choices(pieces, k=chance.randrange(9)))])
        assert all(Requirement(package).name for package in needs_stated_in(recipe, [], []).packages)
        assert all(run.runner == "pytest" for run in stated_runs(recipe))


def member(name):
    return {
        f"packages/{name}/pyproject.toml": PACKAGE.replace("calc", name),
        f"packages/{name}/{name}/__init__.py": "import six\nRIGHT = True\n",
        f"packages/{name}/tests/test_it.py": f"import {name}\ndef test_it():\n    assert {name}.RIGHT\n",
    }


@pytest.mark.slow
@pytest.mark.parametrize("is_locked", [False, True])
def test_in_a_workspace_a_patch_that_breaks_a_member_fails_its_test(home, tmp_path, is_locked):
    files = {"pyproject.toml": '[tool.uv.workspace]\nmembers = ["packages/*"]\n'} | member("alpha") | member("beta")
    repo = write_files(tmp_path / "repo", files)
    if is_locked:
        subprocess.run([find_uv_bin(), "lock", "--quiet", "--python", sys.executable], cwd=repo, check=True)
    origin = capture(home, find_repository(str(repo)))
    snapshot = origin.snapshot(home)
    plan = propose_plan(snapshot)
    environment = prepare_environment(plan, origin, snapshot, working_sandbox("bubblewrap"))
    assert plan.install[0].startswith("uv sync") == is_locked
    assert not environment.mends
    patched = snapshot.with_files({"packages/beta/beta/__init__.py": b"RIGHT = None"})
    with open_runner(home, environment, Limits(), 1) as runner:
        report = runner.run(patched, RunnerRequest(command=plan.command))
    assert list(report.passed) == ["packages/alpha/tests/test_it.py::test_it"]
    assert report.failing == ["packages/beta/tests/test_it.py::test_it"]
