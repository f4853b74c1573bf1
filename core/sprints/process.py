"""The course of a project: what follows each record. Like the engine, it knows nothing of the store."""

import time
from dataclasses import dataclass
from itertools import takewhile

from core.agents.engine import Engine, awaits
from core.agents.rules import Rules
from core.agents.steps import Minute, Step, Transcript
from core.repo.commits import Commit
from core.sprints import meetings
from core.sprints.agendas import phase_title
from core.sprints.briefings import convene
from core.sprints.pool import Pool
from core.sprints.records import (
    Accepted,
    Backlog,
    Committed,
    Delivery,
    Meeting,
    Review,
    SentBack,
    SprintPlan,
    Terms,
    TestPlan,
    TestReport,
    Topic,
    Work,
    as_minute,
)
from core.sprints.testing import run_tests

FIXES = 3
"""How often failures go to the Developer before the sprint is reviewed as it is."""
_AFTER: dict[Topic, Topic] = {"development": "basics", "basics": "fit", "fit": "criteria", "criteria": "testing"}


@dataclass(frozen=True)
class Process:
    terms: Terms
    engine: Engine

    def next_step(self, transcript: Transcript) -> Step | None:
        pool = Pool(self.engine.workshop.home, self.terms, transcript)
        match pool.course[-2:]:
            case []:
                return self._convene(pool, "backlog")
            case [*_, Meeting() as meeting]:
                return meetings.next_step(self.engine, pool, meeting)
            case [*_, Backlog() | SprintPlan() | Review()] if not self.engine.attended:
                return as_minute(Accepted(by_person=False))
            case [Backlog() | SprintPlan(), Accepted()] | [SprintPlan(), SentBack()] if not pool.unfinished:
                return self._convene(pool, "delivery")
            case [Backlog(), Accepted()] | [SprintPlan(), SentBack()]:
                return self._convene(pool, "planning")
            case [Backlog() | Delivery(), SentBack()]:
                return self._convene(pool, "backlog")
            case [SprintPlan(), Accepted()] | [Review(), SentBack()]:
                return self._convene(pool, "development")
            case [_, Work(topic=topic)] if topic in _AFTER:
                return self._convene(pool, _AFTER[topic])
            case [_, TestPlan() | Work()]:
                return as_minute(run_tests(self.engine.workshop, pool))
            case [_, TestReport() as report]:
                return self._convene(pool, "review" if report.clean or _fixed_enough(pool) else "fixing")
            case [Review(), Accepted()]:
                return _commit(pool)
            case [_, Committed()]:
                done = pool.all(Review)[-1].deliver or not pool.unfinished
                return self._convene(pool, "delivery" if done else "planning")
        return None

    def awaits(self, transcript: Transcript) -> str | None:
        return standing(self.engine.rules, Pool(self.engine.workshop.home, self.terms, transcript))

    def _convene(self, pool: Pool, topic: Topic) -> Minute:
        self.engine.workshop.progress.report(phase_title(topic, pool.sprint))
        return as_minute(convene(pool, topic, self.engine.voice.max_prompt_tokens(self.engine.rules)))


def standing(team: Rules, pool: Pool) -> str | None:
    """What a project stands at while no job runs; None in the middle of things."""
    if ending := pool.transcript.ending:
        return ending.ended
    if isinstance(pool.pending, Delivery):
        return "max_steps" if pool.unfinished and pool.sprint > pool.terms.max_sprints else "stop"
    return "decision" if pool.pending else awaits(team, pool.transcript)


def _fixed_enough(pool: Pool) -> bool:
    """Also when the last attempt has changed nothing."""
    fixes = list(takewhile(lambda meeting: meeting.topic == "fixing", reversed(pool.all(Meeting))))
    return len(fixes) >= FIXES or (isinstance(last := pool.course[-2], Work) and not last.changed)


def _commit(pool: Pool) -> Minute:
    state, goal = pool.transcript.state, pool.all(SprintPlan)[-1].goal
    tasks = [
        f"{mark.task.number}. {mark.task.title} ({mark.status})" for mark in pool.marks if mark.task in pool.planned
    ]
    message = "\n".join([f"Sprint {pool.sprint}: {goal}", "", *tasks, ""]).replace("\0", "")
    commit = Commit(message=message, tree=state.tree, time=int(time.time()))
    return as_minute(Committed(), state.but(commits=(*state.commits, commit)))
