"""The process decides what follows each record of a project. Like the engine, it knows nothing of the store."""

import time
from dataclasses import dataclass
from itertools import takewhile

from core.agents.engine import Engine, awaited_input
from core.agents.rules import Rules
from core.agents.steps import ConversationStep, ProcessStep, Transcript
from core.repo.commits import RecordedCommit
from core.sprints import meetings
from core.sprints.agendas import phase_title
from core.sprints.briefings import open_meeting
from core.sprints.history import ProjectHistory
from core.sprints.records import (
    Accepted,
    Backlog,
    CodeChanges,
    Committed,
    Delivery,
    Meeting,
    SentBack,
    SprintPlan,
    SprintReview,
    Terms,
    TestPlan,
    TestReport,
    Topic,
    as_process_step,
)
from core.sprints.testing import run_tests

MAX_FIXES = 3
"""Failures go to the Developer this many times, and then the sprint is reviewed as it is."""
_NEXT_TOPIC: dict[Topic, Topic] = {"development": "basics", "basics": "fit", "fit": "criteria", "criteria": "testing"}
"""Development is followed by three code reviews, and then by the writing of tests."""


@dataclass(frozen=True)
class SprintProcess:
    """This process drives a conversation through the backlog, the sprints and the delivery."""

    terms: Terms
    engine: Engine

    def next_step(self, transcript: Transcript) -> ConversationStep | None:
        """Returns the step that follows from the last two records, or None if the project waits for its owner."""
        history = self._history(transcript)
        match history.course[-2:]:
            case []:
                return self._open_meeting(history, "backlog")
            case [*_, Meeting() as meeting]:
                return meetings.next_step(self.engine, history, meeting)
            case [*_, Backlog() | SprintPlan() | SprintReview()] if not self.engine.attended:
                return as_process_step(Accepted(by_person=False))

            # The owner has decided.
            case [Backlog(), Accepted()] | [SprintPlan(), SentBack()]:
                return self._open_meeting(history, "planning" if history.unfinished else "delivery")
            case [SprintPlan(), Accepted()]:
                return self._open_meeting(history, "development" if history.unfinished else "delivery")
            case [Backlog() | Delivery(), SentBack()]:
                return self._open_meeting(history, "backlog")
            case [SprintReview(), SentBack()]:
                return self._open_meeting(history, "development")
            case [SprintReview(), Accepted()]:
                return _commit_sprint(history)

            # The sprint goes on by itself.
            case [_, CodeChanges(topic=topic)] if topic in _NEXT_TOPIC:
                return self._open_meeting(history, _NEXT_TOPIC[topic])
            case [_, TestPlan() | CodeChanges()]:  # The tests have been written, or a fix has been made.
                return as_process_step(run_tests(self.engine.runtime, history))
            case [_, TestReport() as report]:
                ready_for_review = report.clean or _should_stop_fixing(history)
                return self._open_meeting(history, "review" if ready_for_review else "fixing")
            case [_, Committed()]:
                ready_to_deliver = history.all(SprintReview)[-1].deliver or not history.unfinished
                return self._open_meeting(history, "delivery" if ready_to_deliver else "planning")
        return None

    def waiting_for(self, transcript: Transcript) -> str | None:
        return idle_status(self.engine.rules, self._history(transcript))

    def _history(self, transcript: Transcript) -> ProjectHistory:
        return ProjectHistory(self.engine.runtime.home, self.terms, transcript)

    def _open_meeting(self, history: ProjectHistory, topic: Topic) -> ProcessStep:
        self.engine.runtime.progress.report(phase_title(topic, history.sprint))
        max_prompt_tokens = self.engine.model_client.max_prompt_tokens(self.engine.rules)
        return as_process_step(open_meeting(history, topic, max_prompt_tokens))


def idle_status(team: Rules, history: ProjectHistory) -> str | None:
    """Returns how a project has ended or what it waits for, or None if it could go on by itself."""
    if ending := history.transcript.ending:
        return ending.ended
    if isinstance(history.pending, Delivery):
        out_of_sprints = history.sprint > history.terms.max_sprints
        return "max_steps" if history.unfinished and out_of_sprints else "stop"
    if history.pending:
        return "decision"
    return awaited_input(team, history.transcript)


def _should_stop_fixing(history: ProjectHistory) -> bool:
    """Returns whether the fixes are used up, or the fix before this test report has changed nothing."""
    newest_first = reversed(history.all(Meeting))
    fixes_in_a_row = list(takewhile(lambda meeting: meeting.topic == "fixing", newest_first))
    if len(fixes_in_a_row) >= MAX_FIXES:
        return True
    before_report = history.course[-2]
    return isinstance(before_report, CodeChanges) and not before_report.changed


def _commit_sprint(history: ProjectHistory) -> ProcessStep:
    """Returns the step that commits the sprint, with its goal and the status of its tasks as the message."""
    goal = history.all(SprintPlan)[-1].goal
    task_lines = [
        f"{verdict.task.number}. {verdict.task.title} ({verdict.status})"
        for verdict in history.marks
        if verdict.task in history.planned
    ]
    message = "\n".join([f"Sprint {history.sprint}: {goal}", "", *task_lines, ""]).replace("\0", "")
    state = history.transcript.state
    commit = RecordedCommit(message=message, tree=state.tree, time=int(time.time()))
    return as_process_step(Committed(), state.but(commits=(*state.commits, commit)))
