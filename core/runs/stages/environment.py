"""The stage Environment plans how the project is installed and tested. Nothing is built until the plan is approved."""

import re

from core.environments.packaging import changed_packaging, with_packaging
from core.environments.plan import Plan
from core.errors import InputError
from core.runs.actions import approve, override
from core.runs.context import StageContext
from core.runs.run import Run
from core.runs.settings import changed
from core.runs.stages import Stage
from core.runs.stages.definition import StageDefinition
from core.store.database import transaction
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
        check = run.setup.check
        if check is None:
            return run.first_plan()
        plan = run.setup.plan or run.settings.checks.plan_for(run.case.trusted_snapshot(run.home))
        return _with_packaging_of(run, plan, check.approved_packaging) if check.approved_packaging else plan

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


def unapproved_packaging(run: Run) -> dict[int, list[str]]:
    """Returns the packaging files that each candidate changes, by its number, if the build does not use them."""
    trusted = run.case.trusted_snapshot(run.home)
    approved = run.plan.packaging_of if run.revision(Stage.ENVIRONMENT) else None
    paths_by_number = {
        candidate.number: changed_packaging(trusted, candidate.patched(run.snapshot))
        for candidate in run.candidates
        if candidate.counts and candidate.number != approved
    }
    return {number: paths for number, paths in paths_by_number.items() if paths}


def approve_packaging(run: Run, number: int) -> Run:
    """Lets the environment be built, with the network, from one candidate's packaging. The tests then run again."""
    plan = _with_packaging_of(run, run.plan, number)
    with transaction(run.home):
        run = override(run, Stage.ENVIRONMENT, plan, f"Approved the packaging of candidate #{number}")
        return approve(run, Stage.ENVIRONMENT)


def _with_packaging_of(run: Run, plan: Plan, number: int) -> Plan:
    """Returns the plan for a candidate's packaging. It keeps the test command, so no patch chooses how it is judged."""
    candidate = run.patches.candidate(number)
    trusted = run.case.trusted_snapshot(run.home)
    patched = candidate.patched(run.snapshot)
    if candidate.patch is None or not changed_packaging(trusted, patched):
        raise InputError(f"Candidate #{number} changes no packaging, so there is nothing to approve.")
    to_build = with_packaging(trusted, patched)
    new_plan = run.settings.checks.but(command=plan.command).plan_for(to_build)
    return new_plan.but(
        packaging_of=number,
        packaging_tree=to_build.tree,
        why=[f"You approved the packaging of candidate #{number}.", *new_plan.why],
    )
