"""A project's steps as people follow them: in phases, each a meeting or a run of the tests."""

from dataclasses import dataclass, field

from core.agents.conversation import Entry
from core.agents.steps import Reply, Result
from core.sprints.agendas import agenda_of
from core.sprints.project import Project
from core.sprints.records import Accepted, Committed, Meeting, Revised, SentBack, TestReport, Ticks
from core.wording import count


@dataclass
class Phase:
    entry: int
    """Its first step."""
    group: str
    subject: Meeting | TestReport
    steps: list[Entry] = field(default_factory=list)
    closed: bool = False
    decisions: list[str] = field(default_factory=list)
    """What followed it."""

    @property
    def title(self) -> str:
        return agenda_of(self.subject.topic).title if isinstance(self.subject, Meeting) else "Running the tests"

    @property
    def agreed(self) -> bool:
        results = [entry.step for entry in self.steps if isinstance(entry.step, Result)]
        return bool(results) and (results[-1].call.name, results[-1].outcome) == ("stop", "done")

    @property
    def findings(self) -> str:
        if isinstance(self.subject, TestReport):
            passed, failed = sum(file.passed for file in self.subject.files), len(self.subject.failures)
            return f"{passed:,} passed, {failed:,} failed" + ", does not start" * (not self.subject.starts)
        instructor, speaker, objections = agenda_of(self.subject.topic).instructor, "", 0
        for step in (entry.step for entry in self.steps):
            speaker = step.agent if isinstance(step, Reply) else speaker
            objections += isinstance(step, Result) and (speaker, step.call.name, step.outcome) == (
                instructor,
                "talk",
                "done",
            )
        found = {"static fault": len(self.subject.faults), "objection": objections}
        return ", ".join(count(number, noun) for noun, number in found.items() if number)


def phases_of(project: Project) -> list[Phase]:
    phases, records = list[Phase](), project.pool.places
    for place, entry in enumerate(project.conversation.path):
        who = entry.author or "You"
        match record := records.get(place):
            case Meeting(topic=topic, sprint=sprint):
                group = agenda_of(topic).title if topic in ("backlog", "delivery") else f"Sprint {sprint}"
                phases.append(Phase(entry.id, group, record))
            case TestReport():
                phases.append(Phase(entry.id, phases[-1].group, record, closed=True))
            case Accepted(by_person=by_person):
                phases[-1].decisions.append(f"{who} approved it." if by_person else "It was taken unattended.")
            case SentBack(remark=remark):
                phases[-1].decisions.append(f"{who} sent it back: {remark}")
            case Revised(record=revised) if (words := f"{who} changed the {revised.kind}.") not in phases[-1].decisions:
                phases[-1].decisions.append(words)
            case Revised() | Ticks() | Committed():
                pass
            case None if phases and not phases[-1].closed:
                phases[-1].steps.append(entry)
            case _ if record:
                phases[-1].closed = True
    return phases
