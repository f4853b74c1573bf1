"""The loop of a conversation, one step at a time. It knows nothing of the store."""

from dataclasses import dataclass, replace
from typing import Literal, Protocol

from core.agents.commands import checked
from core.agents.commands.command import Failed
from core.agents.desk import Desk
from core.agents.rules import Agent, Rules
from core.agents.schedulers import SCHEDULERS
from core.agents.steps import STALLED_AFTER, Approval, Call, Ending, Outcome, Result, Step, Transcript, Turn
from core.agents.voice import Voice
from core.agents.workshop import Workshop
from core.agents.written import as_text
from core.errors import InputError
from core.llm.budget import BudgetExceeded
from core.records import storable
from core.wording import count

Awaits = Literal["approval", "answer"]

WENT_WRONG = "A command before it went wrong. Read its result first."


class Leader(Protocol):
    """What takes a conversation from step to step: the engine, or a process that is built on it."""

    def next_step(self, transcript: Transcript) -> Step | None: ...

    def awaits(self, transcript: Transcript) -> str | None:
        """What it stands at, when there is no next step."""


@dataclass(frozen=True)
class Engine:
    rules: Rules
    workshop: Workshop
    voice: Voice
    attended: bool
    """If not, whatever needs approval is denied."""

    def next_step(self, transcript: Transcript) -> Step | None:
        """None when the conversation has ended, or waits for the person."""
        if transcript.ending or (self.attended and self.awaits(transcript)):
            return None
        turn = transcript.open_turn
        if isinstance(last := transcript.steps[-1], Result) and last.call.name == "stop" and last.outcome == "done":
            return Ending(ended="stop", words=last.output)
        if turn and (call := transcript.next_call):
            return self._carry_out(transcript, turn, call)
        if transcript.unprompted >= self.rules.limits.steps:
            return Ending(ended="max_steps", words=f"The limit of {count(self.rules.limits.steps, 'step')} is reached.")
        if transcript.stalled:
            return Ending(ended="stalled", words=f"The last {STALLED_AFTER} answers tried nothing new.")
        agent = SCHEDULERS[self.rules.scheduler](self.rules, transcript.turns)
        self.workshop.progress.report(f"Asking {agent.name}")
        try:
            return self.voice.reply(self.rules, agent, transcript)
        except BudgetExceeded as error:
            return Ending(ended="budget", words=str(error))

    def awaits(self, transcript: Transcript) -> Awaits | None:
        return awaits(self.rules, transcript)

    def _carry_out(self, transcript: Transcript, turn: Turn, call: Call) -> Result:
        approval = last if isinstance(last := transcript.steps[-1], Approval) else None
        call, before = approval.call if approval else call, transcript.state
        start = replace(self.workshop.origin.snapshot(self.workshop.home), tree=transcript.opening.state.tree)
        try:
            agent = permitted(self.rules, turn, call)
            if self.rules.right(agent, call.name) == "ask" and not approval:
                raise InputError(f"{call.name} needs the user's approval, and nobody is here to give it.")
            self.workshop.progress.report(f"{agent.name}: {as_text(call).splitlines()[0][:120]}")
            desk = Desk(self.workshop, self.rules, agent, start, before, approved=approval is not None)
            outcome, output = _attempt(desk, call)
        except InputError as error:
            return Result(call=call, outcome="refused", output=storable(str(error)))
        return Result(call=call, outcome=outcome, output=output, state=None if desk.state == before else desk.state)


def _attempt(desk: Desk, call: Call) -> tuple[Outcome, str]:
    try:
        return "done", storable(checked(call).carry_out(desk))
    except Failed as failure:
        return "failed", storable(str(failure))


def permitted(rules: Rules, turn: Turn, call: Call) -> Agent:
    """Checks a command's form and its agent's right to it."""
    checked(call)
    agent = rules.agent(turn.reply.agent)
    if agent is None or rules.right(agent, call.name) == "deny":
        offered = f" You have: {', '.join(rules.offered(agent))}." if agent else ""
        raise InputError(f"The rules deny you {call.name}.{offered}")
    if call.name == "stop" and any(result.outcome != "done" for result in turn.results):
        raise InputError(WENT_WRONG)
    return agent


def awaits(rules: Rules, transcript: Transcript) -> Awaits | None:
    """What the next command needs from the person. One that will be refused anyway needs nothing."""
    turn, call, last = transcript.open_turn, transcript.next_call, transcript.steps[-1]
    if turn is None or call is None or isinstance(last, Approval | Ending):
        return None
    try:
        agent = permitted(rules, turn, call)
    except InputError:
        return None
    return "answer" if call.name == "ask" else "approval" if rules.right(agent, call.name) == "ask" else None
