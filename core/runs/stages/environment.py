"""The stage Environment plans how the project is installed and tested. Nothing is built until the plan is approved."""

import re

from core.environments.plan import Plan
from core.errors import InputError
from core.runs.actions import override
from core.runs.context import StageContext
from core.runs.run import Run
from core.runs.settings import changed
from core.runs.stages import Stage
from core.runs.stages.definition import StageDefinition
from core.validate.settings import CheckSettings

_PYTHON_VERSION = re.compile(r"\d\.\d+(\.\d+)?")


class EnvironmentStage(StageDefinition):
    label = "Environment"
    page = "environment"
    question = "Is this how the project is installed and tested?"
    explanation = (
        "Code from a repository or a model runs only in a sandbox. This plan says how the project is installed there, "
        "and which command runs its tests."
    )
    activity = "Reading how the project is installed"
    proposal_type = Plan

    def propose(self, context: StageContext) -> Plan:
        run = context.run
        if not run.settings.checks.enabled:
            return Plan(kind="off")
        # A plan does not depend on the patches, so one that a person wrote on any branch still holds.
        for revision in reversed(run.revisions):
            if revision.stage == Stage.ENVIRONMENT and revision.kind == "override":
                return run.at(revision.id).plan
        return run.first_plan()

    def needs_no_decision(self, run: Run) -> bool:
        return run.plan.kind == "off" or run.was_approved_before(Stage.ENVIRONMENT)


DEFINITION = EnvironmentStage()


def change_plan(run: Run, /, **changes: object) -> Run:
    plan = changed(run.plan, **changes, why=["You changed the plan."])
    if plan.kind == "image" and not plan.image:
        raise InputError("Name an image.")
    if plan.kind == "build" and not _PYTHON_VERSION.fullmatch(plan.python):
        raise InputError("Name a version of Python, such as 3.12.")
    if not plan.command.strip():
        raise InputError("Name a test command.")
    if plan.kind == "python":
        plan = plan.but(python=CheckSettings(python=plan.python).python)  # The settings make the path absolute.
    return override(run, Stage.ENVIRONMENT, plan, "Changed the plan")
