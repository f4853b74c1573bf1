"""A scheduler picks the agent that answers next. It reads only the turns so far, so a rewind needs no bookkeeping."""

from collections.abc import Callable, Sequence

from core.agents.rules import Agent, Rules
from core.agents.steps import Turn


def next_in_round_robin(rules: Rules, turns: Sequence[Turn]) -> Agent:
    """Picks the agents in order, each for `rules.turn` answers in a row."""
    handovers = len(turns) // rules.turn
    return rules.agents[handovers % len(rules.agents)]


def next_by_token(rules: Rules, turns: Sequence[Turn]) -> Agent:
    """Picks the same agent until it talks. The token then goes to the agent that it addressed, or else to the next."""
    if not turns:
        return rules.agents[0]
    holder = rules.agent(turns[-1].reply.agent) or rules.agents[0]
    addressees = _addressees(rules, turns[-1])
    if not addressees:
        return holder
    following = rules.agents[(rules.agents.index(holder) + 1) % len(rules.agents)]
    return addressees[-1] or following


def next_by_priority(rules: Rules, turns: Sequence[Turn]) -> Agent:
    """Picks the agent of the highest priority that is not waiting.

    An agent that has talked waits until it is addressed or a file changes. If that would leave every agent waiting,
    only the last one to talk waits.
    """
    waiting: set[str] = set()
    for turn in turns:
        if any(result.state for result in turn.results):
            waiting.clear()
        for addressee in _addressees(rules, turn):
            waiting.add(turn.reply.agent)
            if addressee:
                waiting.discard(addressee.name)
            if all(agent.name in waiting for agent in rules.agents):
                waiting = {turn.reply.agent}
    ready = [agent for agent in rules.agents if agent.name not in waiting]
    return max(ready or rules.agents, key=lambda agent: agent.priority)


def _addressees(rules: Rules, turn: Turn) -> list[Agent | None]:
    """Returns the addressee of each message in a turn, with None for a message to everybody."""
    messages = [result.call for result in turn.results if result.talks]
    return [rules.agent(str(message.arguments.get("to") or "")) for message in messages]


SCHEDULERS: dict[str, Callable[[Rules, Sequence[Turn]], Agent]] = {
    "round_robin": next_in_round_robin,
    "token": next_by_token,
    "priority": next_by_priority,
}
