"""When a plan that Patchbay worked out fails, this module tries the ecosystem's mends, one after another."""

import time
from dataclasses import replace

from core.environments.ecosystems import ecosystem_named
from core.environments.ecosystems.base import Build, Mend
from core.environments.environment import Environment
from core.environments.failures import SetupFailed
from core.environments.installing import environment_of, install, locate_build
from core.environments.plan import Plan
from core.progress import Progress
from core.records import Record

MAX_MENDS = 6
STOPGAP_SECONDS = 3600
"""After this time, the project's own plan is tried again in the place of a stopgap."""


class MendedPlan(Record):
    """A MendedPlan holds a plan that could be built, and the descriptions of the mends that led to it."""

    plan: Plan
    mends: tuple[str, ...] = ()


def build_with_mends(first: Build, progress: Progress) -> Environment:
    """Returns the environment of a plan, or of the mended plan that takes its place. Each search is made once."""
    progress.report("Building the environment")
    mended = mended_earlier(first)
    if mended is None:
        mended = _find_working_plan(first, progress)
        name = first.folder.with_suffix(".mended").relative_to(first.files.snapshot.home.path)
        if mended.mends:
            first.files.snapshot.home.write(str(name), mended.model_dump_json())
        else:
            first.folder.with_suffix(".mended").unlink(missing_ok=True)
    build = _build_for(mended.plan, first)
    environment = environment_of(build, install(build, progress).products)
    return replace(environment, plan=mended.plan, mends=mended.mends)


def mended_earlier(first: Build) -> MendedPlan | None:
    """Returns what an earlier search has put in the plan's place, or None if there is no mend that still holds."""
    file = first.folder.with_suffix(".mended")
    if not first.plan.may_mend or not file.exists():
        return None
    mended = MendedPlan.model_validate_json(file.read_bytes())
    is_old = time.time() - file.stat().st_mtime > STOPGAP_SECONDS
    if is_old and ecosystem_named(first.plan.language).is_stopgap(mended.plan):
        return None
    return mended.but(plan=mended.plan.but(command=first.plan.command))


def _find_working_plan(first: Build, progress: Progress) -> MendedPlan:
    """Returns the first plan whose tests can be loaded, or else the last one that could be installed."""
    tried = [first.plan]
    mends: list[str] = []
    last_installed: MendedPlan | None = None
    while True:
        failure = None
        try:
            log = install(_build_for(tried[-1], first), progress).start_failure
            last_installed = MendedPlan(plan=tried[-1], mends=mends)
        except SetupFailed as error:
            failure = error
            log = error.log
        mend = _next_mend(first, tried, log)
        if mend is None:
            break
        progress.report(f"Building the environment again. {mend.description}")
        tried.append(mend.plan)
        mends.append(mend.description)
    if last_installed is None:
        assert failure
        raise failure.with_mends(mends)
    return last_installed


def _next_mend(first: Build, tried: list[Plan], log: str) -> Mend | None:
    if not log or not first.plan.may_mend or len(tried) > MAX_MENDS:
        return None
    ecosystem = ecosystem_named(first.plan.language)
    mend = ecosystem.mend(tried[-1], log, ecosystem.own_files(first.files))
    if mend is None:
        return None
    plan = ecosystem.subprojects(first.files).installed_there(mend.plan)
    return None if plan in tried else replace(mend, plan=plan)


def _build_for(plan: Plan, first: Build) -> Build:
    if plan == first.plan:
        return first
    return locate_build(plan, first.origin, first.files.snapshot, first.sandbox)
