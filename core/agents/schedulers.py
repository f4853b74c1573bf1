"""Whose turn it is. Each scheduler reads that from the turns so far, so a rewind needs no bookkeeping."""

from collections.abc import Callable, Iterator, Sequence

from core.agents.rules import Agent, Rules
from core.agents.steps import Turn


def round_robin(rules: Rules, turns: Sequence[Turn]) -> Agent:
    """Each agent in order, for a set number of answers."""
    return rules.agents[len(turns) // rules.turn % len(rules.agents)]


def token(rules: Rules, turns: Sequence[Turn]) -> Agent:
    """An agent works until it talks. Then the token goes to the one addressed, or else to the next."""
    holder = (rules.agent(turns[-1].reply.agent) if turns else None) or rules.agents[0]
    following = rules.agents[(rules.agents.index(holder) + 1) % len(rules.agents)]
    addressed = [*_addressed(rules, turns[-1])] if turns else []
    return (addressed[-1] or following) if addressed else holder


def priority(rules: Rules, turns: Sequence[Turn]) -> Agent:
    """The highest that is awake. One that has talked sleeps until it is addressed, or another changes a file."""
    asleep: set[str] = set()
    for turn in turns:
        if any(result.state for result in turn.results):
            asleep.clear()
        for addressee in _addressed(rules, turn):
            asleep = (asleep | {turn.reply.agent}) - {addressee.name if addressee else ""}
            if all(agent.name in asleep for agent in rules.agents):
                asleep = {turn.reply.agent}
    awake = [agent for agent in rules.agents if agent.name not in asleep]
    return max(awake or rules.agents, key=lambda agent: agent.priority)


def _addressed(rules: Rules, turn: Turn) -> Iterator[Agent | None]:
    for result in turn.results:
        if result.talks:
            yield rules.agent(str(result.call.arguments.get("to") or ""))


SCHEDULERS: dict[str, Callable[[Rules, Sequence[Turn]], Agent]] = {
    "round_robin": round_robin,
    "token": token,
    "priority": priority,
}
