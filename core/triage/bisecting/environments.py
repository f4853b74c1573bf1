"""A bisection runs its commits in as few environments as it can. This module opens them, and keeps them open."""

from collections.abc import Callable
from contextlib import ExitStack
from datetime import date, timedelta

from core.environments.ecosystems import ecosystem_named
from core.environments.environment import digest
from core.environments.failures import SetupFailed
from core.environments.plan import Plan
from core.environments.planning import propose_plan
from core.errors import InputError
from core.home import Home
from core.progress import Progress
from core.repo.capture import Origin
from core.triage.bisecting.records import BisectRequest
from core.triage.bisecting.trials import Trial
from core.triage.reproducing import OpenProject, open_project

MAX_ENVIRONMENTS = 8
MAX_TRIED_BEFORE_BUILDING = 2
OLD = timedelta(days=365)
"""An older commit gets the packages of its year. All commits of that year can then share a build."""


class Environments:
    """Environments holds the open environments of one bisection. Closing the stack closes them."""

    def __init__(
        self, home: Home, request: BisectRequest, stack: ExitStack, progress: Progress, first: OpenProject | None
    ) -> None:
        self._home = home
        self._request = request
        self._stack = stack
        self._progress = progress
        origin = request.origin
        given_plan = first.plan if first else request.plan
        self._first_plan = given_plan or request.checks.plan_for(origin.snapshot(home), origin.repository)
        self._opened: dict[str, OpenProject | SetupFailed] = {}
        if first:
            self._opened[self._key(origin, first.plan)] = first
        self._last_useful_first: list[OpenProject] = []
        if not isinstance(opened := self._open(origin, self._first_plan), SetupFailed):
            self._last_useful_first.append(opened)

    def run(
        self, origin: Origin, day: date | None, run_in: Callable[[OpenProject], Trial], *, own_only: bool
    ) -> tuple[Trial, OpenProject | None]:
        """Runs a commit in the environments that served last, and in its own only if it does not run in those."""
        tried = [] if own_only else self._last_useful_first[:MAX_TRIED_BEFORE_BUILDING]
        trial = None
        for project in tried:
            trial = run_in(project)
            if not trial.may_lack_packages:
                return trial, self._put_first(project)
        own = self._own_environment(origin, day)
        if isinstance(own, str):
            return trial or Trial("skipped", own), None
        if trial is None or own not in tried:
            trial = run_in(own)
        return trial, None if trial.may_lack_packages else self._put_first(own)

    def raise_if_none_was_built(self) -> None:
        failures = [opened for opened in self._opened.values() if isinstance(opened, SetupFailed)]
        if len(failures) == len(self._opened):
            raise failures[0]

    def _put_first(self, project: OpenProject) -> OpenProject:
        self._last_useful_first = [project, *(other for other in self._last_useful_first if other is not project)]
        return project

    def _own_environment(self, origin: Origin, day: date | None) -> OpenProject | str:
        """Returns the commit's own environment, or else the reason why it has none."""
        try:
            plan = self._own_plan(origin, day)
        except InputError as error:
            return str(error)
        if self._key(origin, plan) not in self._opened and len(self._opened) >= MAX_ENVIRONMENTS:
            return f"It needs an environment of its own, and a bisection builds at most {MAX_ENVIRONMENTS}."
        opened = self._open(origin, plan)
        return str(opened) if isinstance(opened, SetupFailed) else opened

    def _own_plan(self, origin: Origin, day: date | None) -> Plan:
        """What a person has chosen holds for every commit."""
        checks = self._request.checks
        if self._first_plan.source != "patchbay" or checks.python or checks.image:
            return self._first_plan
        is_old = day is not None and date.today() - day > OLD
        as_of = date(day.year, 12, 31) if day and is_old else None
        return propose_plan(origin.snapshot(self._home), command=checks.command, as_of=as_of)

    def _open(self, origin: Origin, plan: Plan) -> OpenProject | SetupFailed:
        key = self._key(origin, plan)
        if key not in self._opened:
            checks = self._request.checks.but(parallel=1)
            try:
                opening = open_project(self._home, origin, checks, self._progress, plan=plan)
                self._opened[key] = self._stack.enter_context(opening)
            except SetupFailed as error:
                self._opened[key] = error
        return self._opened[key]

    def _key(self, origin: Origin, plan: Plan) -> str:
        """Returns a hash that is equal for commits whose environments would be."""
        inputs = []
        if plan.kind == "build":
            ecosystem = ecosystem_named(plan.language)
            entries = origin.snapshot(self._home).entries
            inputs = [(path, entry.blob) for path, entry in entries.items() if ecosystem.is_build_input(path, plan)]
        return digest(plan.bare(), inputs, origin.submodules)
