"""Asking an agent's model for its next answer."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field

from core.agents.commands import COMMANDS
from core.agents.messages import Viewpoint, overview
from core.agents.rules import Agent, Rules
from core.agents.steps import Call, Reply, Transcript
from core.agents.written import MAX_CALLS, from_tool_call, read_commands
from core.llm.model import Answer, PromptTooLong, Request, ToolsRefused, estimate_tokens
from core.llm.sampler import SHRINKS, Sampler
from core.repo.snapshot import Snapshot

STAGE = "agent"


@dataclass
class Voice:
    sampler: Callable[[Agent], Sampler]
    sample: Callable[[Transcript], int]
    """The number of the next answer."""
    tools: bool
    repository: Snapshot
    """Of which the agents get an overview."""
    _without_tools: set[str] = field(default_factory=set)
    _rooms: dict[str, int] = field(default_factory=dict)
    """Of the models whose server has found a prompt too long."""

    def room(self, rules: Rules) -> int:
        """The tokens that a prompt may take with any of the agents' models."""
        return min(self.sampler(agent).room for agent in rules.agents)

    def reply(self, rules: Rules, agent: Agent, transcript: Transcript) -> Reply:
        sampler, shrinks = self.sampler(agent), 0
        name = sampler.model.name
        while True:
            offers = self.tools and name not in self._without_tools
            tools = [COMMANDS[command].as_tool() for command in rules.offered(agent)] if offers else []
            room = self._rooms.get(name, sampler.room) - estimate_tokens(json.dumps(tools))
            messages = Viewpoint(rules, agent, offers, overview(self.repository)).messages(transcript, room)
            request = Request.of_chat(STAGE, name, messages, tools, agent.temperature)
            try:
                return _as_reply(agent, request, sampler.answer(request, self.sample(transcript)))
            except ToolsRefused:
                self._without_tools.add(name)
            except PromptTooLong:
                if (shrinks := shrinks + 1) > SHRINKS:
                    raise
                self._rooms[name] = estimate_tokens(request.prompt) * 2 // 3


def _as_reply(agent: Agent, request: Request, answer: Answer) -> Reply:
    prose, calls = (answer.reply.strip(), []) if answer.calls else read_commands(answer.reply)
    calls += [from_tool_call(call, f"c{answer.sample:05}{place:03}") for place, call in enumerate(answer.calls)]
    if len(calls) > MAX_CALLS:
        problem = f"One answer may give {MAX_CALLS} commands. This one and those after it were not run."
        calls[MAX_CALLS:] = [Call(name=calls[MAX_CALLS].name, id=calls[MAX_CALLS].id, problem=problem)]
    return Reply(
        agent=agent.name,
        model=request.model,
        text=answer.reply,
        prose=prose,
        calls=tuple(calls),
        cut_off=answer.cut_off,
        usage=answer.usage,
        answer=(request.key, answer.sample),
    )
