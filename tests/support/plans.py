"""Runs that stand at the Environment stage. Their plans install nothing, so they need no network."""

import sys

from core.environments.plan import Plan
from core.environments.plan_export import configuration_text
from core.llm import ModelSettings
from core.repo import find_repository
from core.runs import Settings, Setup, Stage, run_unattended
from core.validate import CheckSettings
from tests.support.repos import CALC_ISSUE, RIGHT, write_files

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
BROKEN = Plan(kind="build", python=PYTHON, install=("echo libfoo is missing; false",), command="test -d calc")
ANSWER = 'The project needs no libfoo.\n\n```toml\ninstall = ["echo by the model"]\n```'
_STAGES = (Stage.PATCHES, Stage.VOTES, Stage.ENVIRONMENT, Stage.TESTS, Stage.DECISION)


def run_at_environment(home, folder, plan=None):
    return _run_until(home, folder, Stage.ENVIRONMENT, plan, ModelSettings())


def failed_run(home, folder, model=None):
    """A run whose Tests stage could not build the plan that patchbay.toml states."""
    write_files(folder, {"patchbay.toml": configuration_text(BROKEN)})
    return _run_until(home, folder, Stage.TESTS, None, model or ModelSettings())


def _run_until(home, folder, stage, plan, model):
    repository = find_repository(str(folder))
    setup = Setup(repository=repository, issue=CALC_ISSUE, candidates=[RIGHT.encode()], stages=_STAGES, plan=plan)
    settings = Settings(model=model, auto=stage.earlier, checks=CheckSettings(sandbox="local"))
    return run_unattended(home, setup, settings.but(sampling=settings.sampling.but(total=0)))
