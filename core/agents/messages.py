"""A conversation as one agent's model is shown it, trimmed to fit."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from core.agents.commands import COMMANDS
from core.agents.commands.command import shortened
from core.agents.rules import Agent, Rules
from core.agents.steps import Call, Remark, Result, Transcript, Turn
from core.agents.written import as_text
from core.llm.model import Message, PromptTooLong, ToolCall, estimate_tokens
from core.llm.prompts import render
from core.repo.snapshot import Snapshot
from core.wording import count, some

RECENT_TURNS = 3
OLD_OUTPUT_CHARACTERS = 300
_WHOLE = 10**9
_NO_COMMAND = "That answer had no command, so nothing happened. Give one, or `stop` if the work is done."
_NOT_RUN = "Not run."


@dataclass(frozen=True)
class Viewpoint:
    rules: Rules
    agent: Agent
    tools: bool
    """Whether its model is offered tool calls."""
    overview: str
    """Of the repository."""

    def messages(self, transcript: Transcript, room: int) -> list[Message]:
        """Old outputs shrink first, then old turns go, and last the newest and the goal shrink. Remarks stay."""
        parts = transcript.parts
        head = self._head(transcript, _WHOLE)
        shown = [self._part(part, _WHOLE) for part in parts]
        excess = _tokens(head) + sum(map(_tokens, shown)) - room
        turns = [place for place, part in enumerate(parts) if isinstance(part, Turn)]
        cuts = [(place, OLD_OUTPUT_CHARACTERS) for place in turns[:-RECENT_TURNS]]
        cuts += [(place, 0) for place in turns[:-1]] + [(place, room // 2) for place in turns[-1:]]
        for place, most in cuts:
            if excess > -50:  # The note of what was dropped takes room too.
                shorter = self._part(parts[place], most) if most else []
                excess, shown[place] = excess - _tokens(shown[place]) + _tokens(shorter), shorter
        if dropped := sum(not messages for messages in shown):
            note = f"[{count(dropped, 'earlier answer')} left out here. The files are as they left them.]"
            shown[shown.index([])] = [Message(role="user", content=note)]
        if excess > 0:
            head = self._head(transcript, max(200, len(transcript.opening.goal) - 3 * excess - 300))
        messages = _merged([*head, *(message for messages in shown for message in messages)])
        if _tokens(messages) > room:
            raise PromptTooLong(
                f"The conversation cannot be cut to {room:,} tokens. Use a model with a larger context."
            )
        return messages

    def _head(self, transcript: Transcript, most: int) -> list[Message]:
        rules, agent = self.rules, self.agent
        own = [turn.reply for turn in transcript.turns if turn.reply.agent == agent.name]
        system = render(
            "agents/system.jinja",
            agent=agent,
            others=[other.name for other in rules.agents if other != agent],
            commands={name: COMMANDS[name] for name in rules.offered(agent)},
            asked=[name for name in COMMANDS if rules.right(agent, name) == "ask"],
            writable=[patterns for patterns in (rules.writable, agent.writable) if patterns != ("**",)],
            # A server may take the tools and never show them to its model.
            as_text=not self.tools or any(not any(call.id for call in reply.calls) for reply in own),
        )
        goal = f"{self.overview}\n\nThe goal:\n\n{shortened(transcript.opening.goal, most)}"
        return [Message(role="system", content=system), Message(role="user", content=goal)]

    def _part(self, part: Turn | Remark, most: int) -> list[Message]:
        if isinstance(part, Remark):
            return [Message(role="user", content=f"The user says: {part.text}")]
        reply = part.reply
        results = [*part.results, *[None] * (len(reply.calls) - len(part.results))]
        outputs = [shortened(told(call, result), most) for call, result in zip(reply.calls, results, strict=True)]
        if reply.agent != self.agent.name:
            done = [
                f"{shortened(as_text(call), most)}\n→ {output}"
                for call, output in zip(reply.calls, outputs, strict=True)
            ]
            said = filter(None, [f"[{reply.agent}]", shortened(reply.prose, most), *done])
            return [Message(role="user", content="\n".join(said))]
        notes = ["Your answer was cut off at the length limit."] * reply.cut_off + [_NO_COMMAND] * (not reply.calls)
        if self.tools and any(call.id for call in reply.calls):
            calls = tuple(_as_tool_call(call, most) for call in reply.calls)
            return [
                Message(role="assistant", content=shortened(reply.text, most), calls=calls),
                *(
                    Message(role="tool", content=output, call=call.id)
                    for call, output in zip(calls, outputs, strict=True)
                ),
                *(Message(role="user", content=note) for note in notes),
            ]
        text = "\n".join([reply.text, *(as_text(call) for call in reply.calls if call.id)]).strip()
        answered = [f"Result of /{call.name}:\n{output}" for call, output in zip(reply.calls, outputs, strict=True)]
        return [
            Message(role="assistant", content=shortened(text, most) or "(nothing)"),
            Message(role="user", content="\n\n".join([*answered, *notes])),
        ]


def overview(snapshot: Snapshot) -> str:
    """Spares the agents their first `ls`."""
    paths, depth = list(snapshot.files), len([part for part in snapshot.subfolder.split("/") if part]) + 1
    tops = ["/".join(path.split("/")[:depth]) + "/" * (path.count("/") >= depth) for path in paths]
    return f"The repository holds: {some(paths if len(paths) <= 40 else list(dict.fromkeys(tops)), 60) or 'nothing'}."


def told(call: Call, result: Result | None) -> str:
    """What an agent learns of its command."""
    if result is None:
        return _NOT_RUN
    edited = f"The user changed it to:\n{as_text(result.call)}\n" if result.call != call else ""
    mark = "Error: " if result.outcome == "refused" else "The user answers: " if result.by_person else ""
    return f"{edited}{mark}{result.output or 'Done.'}"


def _as_tool_call(call: Call, most: int) -> ToolCall:
    arguments = {
        name: shortened(value, most) if isinstance(value, str) else value for name, value in call.arguments.items()
    }
    return ToolCall(id=call.id, name=call.name, arguments=json.dumps(arguments, ensure_ascii=False))


def _tokens(messages: Sequence[Message]) -> int:
    return sum(estimate_tokens(str(message)) for message in messages)


def _merged(messages: list[Message]) -> list[Message]:
    """Some models' templates refuse two messages of the user in a row."""
    merged: list[Message] = []
    for message in messages:
        if merged and message.role == merged[-1].role == "user":
            message = message.but(content=f"{merged.pop().content}\n\n{message.content}")
        merged.append(message)
    return merged
