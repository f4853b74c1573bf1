"""What a conversation is made of, and what can be read from its steps alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import Field

from core.llm.model import Usage
from core.records import Record
from core.repo.capture import Origin
from core.repo.commits import Commit

STALLED_AFTER = 3
"""So many answers in a row that try nothing new."""
Outcome = Literal["done", "failed", "refused"]
Ended = Literal["stop", "max_steps", "stalled", "budget", "error"]


class State(Record):
    """The whole work copy. Since it is a value, returning to a step brings its files back."""

    tree: str
    commits: tuple[Commit, ...] = ()


class Call(Record):
    """A command as an agent gave it, not yet checked."""

    name: str
    arguments: dict[str, Any] = {}
    id: str = ""
    """Of a tool call; empty for a command that was written as text."""
    problem: str = ""
    """Why it could not be read."""


class Opening(Record):
    kind: Literal["opening"] = "opening"
    goal: str
    origin: Origin
    state: State


class Reply(Record):
    """One answer of a model."""

    kind: Literal["reply"] = "reply"
    agent: str
    model: str = ""
    text: str = ""
    prose: str = ""
    """The text without its commands."""
    calls: tuple[Call, ...] = ()
    cut_off: bool = False
    usage: Usage = Usage()
    answer: tuple[str, int] = ("", 0)
    """Its request's key and its sample number."""


class Approval(Record):
    kind: Literal["approval"] = "approval"
    call: Call
    """Perhaps edited."""


class Result(Record):
    kind: Literal["result"] = "result"
    call: Call
    outcome: Outcome
    output: str
    state: State | None = None
    """If the command has changed it."""
    by_person: bool = False
    """A denial, or the answer to a question."""

    @property
    def talks(self) -> bool:
        """A message has reached another agent."""
        return self.call.name == "talk" and self.outcome == "done"


class Remark(Record):
    """The person speaks. Without a text, it only lets the agents go on."""

    kind: Literal["remark"] = "remark"
    text: str = ""
    rewinds: bool = False


class Ending(Record):
    kind: Literal["ending"] = "ending"
    ended: Ended
    words: str


class Minute(Record):
    """A record of the process that leads the conversation, if one does. Only that process can read its entry."""

    kind: Literal["minute"] = "minute"
    entry: dict[str, Any]
    state: State | None = None


Step = Annotated[Opening | Reply | Approval | Result | Remark | Ending | Minute, Field(discriminator="kind")]


@dataclass
class Turn:
    """An answer, and the results of as many of its commands as have run."""

    reply: Reply
    tree: str
    """Before it."""
    results: list[Result] = field(default_factory=list)

    @property
    def talked(self) -> bool:
        return any(result.talks for result in self.results)


@dataclass(frozen=True)
class Transcript:
    """The steps of one branch, from its opening on."""

    steps: Sequence[Step]

    @property
    def opening(self) -> Opening:
        return next(step for step in self.steps if isinstance(step, Opening))

    @property
    def state(self) -> State:
        states = (step.state for step in reversed(self.steps) if isinstance(step, Opening | Result | Minute))
        return next(filter(None, states))

    @property
    def ending(self) -> Ending | None:
        return last if isinstance(last := self.steps[-1], Ending) else None

    @cached_property
    def parts(self) -> list[Turn | Remark]:
        parts, tree = list[Turn | Remark](), self.opening.state.tree
        for step in self.steps:
            if isinstance(step, Reply):
                parts.append(turn := Turn(step, tree))
            elif isinstance(step, Result):
                turn.results.append(step)
                tree = step.state.tree if step.state else tree
            elif isinstance(step, Remark) and step.text:
                parts.append(step)
        return parts

    @property
    def turns(self) -> list[Turn]:
        return [part for part in self.parts if isinstance(part, Turn)]

    @property
    def open_turn(self) -> Turn | None:
        """The last one, unless the person has spoken since, which drops its remaining commands."""
        return self.parts[-1] if self.parts and isinstance(self.parts[-1], Turn) else None

    @property
    def next_call(self) -> Call | None:
        turn = self.open_turn
        return next(iter(turn.reply.calls[len(turn.results) :]), None) if turn else None

    @property
    def unprompted(self) -> int:
        """How many answers there have been since the person last spoke, or let the agents go on."""
        last = max((place for place, step in enumerate(self.steps) if isinstance(step, Remark)), default=0)
        return sum(isinstance(step, Reply) for step in self.steps[last:])

    @property
    def stalled(self) -> bool:
        return self.unprompted >= STALLED_AFTER and not any([*self._news()][-STALLED_AFTER:])

    def _news(self) -> Iterator[bool]:
        """For each turn, whether it gave a command that had not been given on the same files."""
        seen: set[tuple[str, ...]] = set()
        for turn in self.turns:
            tried = {
                (turn.reply.agent, turn.tree, call.name, repr(sorted(call.arguments.items())))
                for call in turn.reply.calls
            }
            yield not tried <= seen
            seen |= tried
