"""This module groups a project's steps into the phases that a page shows: meetings and runs of the tests."""

from dataclasses import dataclass, field

from core.agents.conversation import StoredStep
from core.agents.steps import CommandResult, Reply
from core.sprints.agendas import TOPICS_OUTSIDE_SPRINTS, agenda_of
from core.sprints.project import Project
from core.sprints.records import Accepted, Committed, Meeting, Revised, SentBack, TestReport, Ticks
from core.wording import count


@dataclass
class Phase:
    """A Phase is one meeting or one run of the tests, with the decisions that followed it."""

    entry: int
    """This is the id of its first step."""
    group: str
    """The phase is listed under this heading, such as "Sprint 2"."""
    subject: Meeting | TestReport
    steps: list[StoredStep] = field(default_factory=list)
    closed: bool = False
    decisions: list[str] = field(default_factory=list)
    """Each sentence says what was decided after the phase, such as that the owner approved it."""

    @property
    def title(self) -> str:
        return agenda_of(self.subject.topic).title if isinstance(self.subject, Meeting) else "Running the tests"

    @property
    def agreed(self) -> bool:
        """Returns whether the meeting ended with the instructor's `stop`, rather than at a limit."""
        results = [entry.step for entry in self.steps if isinstance(entry.step, CommandResult)]
        return bool(results) and results[-1].call.name == "stop" and results[-1].outcome == "done"

    @property
    def findings(self) -> str:
        """Returns a short summary, such as "8 passed, 2 failed" or "1 static fault, 2 objections"."""
        if isinstance(self.subject, TestReport):
            passed = sum(file.passed for file in self.subject.files)
            findings = [f"{passed:,} passed", f"{len(self.subject.failures):,} failed"]
            if not self.subject.starts:
                findings.append("does not start")
            return ", ".join(findings)

        findings = []
        if self.subject.faults:
            findings.append(count(len(self.subject.faults), "static fault"))
        if objections := self._count_messages_from(agenda_of(self.subject.topic).instructor):
            findings.append(count(objections, "objection"))
        return ", ".join(findings)

    def _count_messages_from(self, agent: str) -> int:
        speaker = ""
        messages = 0
        for entry in self.steps:
            if isinstance(entry.step, Reply):
                speaker = entry.step.agent
            elif isinstance(entry.step, CommandResult) and entry.step.talks and speaker == agent:
                messages += 1
        return messages


def phases_of(project: Project) -> list[Phase]:
    """Returns the phases of the project's current branch, in order."""
    phases: list[Phase] = []
    records = project.pool.places
    for index, entry in enumerate(project.conversation.path):
        person = entry.author or "You"
        record = records.get(index)
        match record:
            case None:  # The step is a reply, a result or the like.
                if phases and not phases[-1].closed:
                    phases[-1].steps.append(entry)
            case Meeting():
                phases.append(Phase(entry.id, _group_of(record), record))
            case TestReport():
                phases.append(Phase(entry.id, phases[-1].group, record, closed=True))
            case Accepted():
                phases[-1].decisions.append(
                    f"{person} approved it." if record.by_person else "It was taken unattended."
                )
            case SentBack():
                phases[-1].decisions.append(f"{person} sent it back: {record.remark}")
            case Revised():
                decision = f"{person} changed the {record.record.kind}."
                if decision not in phases[-1].decisions:
                    phases[-1].decisions.append(decision)
            case Ticks() | Committed():
                pass
            case _:  # Every other record is the outcome of a meeting.
                phases[-1].closed = True
    return phases


def _group_of(meeting: Meeting) -> str:
    if meeting.topic in TOPICS_OUTSIDE_SPRINTS:
        return agenda_of(meeting.topic).title
    return f"Sprint {meeting.sprint}"
