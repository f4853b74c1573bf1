"""A meeting is a conversation of two on the agents' engine, until the instructor agrees or a limit is reached."""

import re
from dataclasses import replace

from core.agents.commands import COMMANDS
from core.agents.engine import EARLIER_COMMAND_FAILED, Engine
from core.agents.rules import Rules
from core.agents.schedulers import next_by_token
from core.agents.steps import Call, Ending, Reply, Result, Step, Transcript, Turn
from core.errors import InputError
from core.llm.prompts import render
from core.sprints.agendas import Agenda, agenda_of
from core.sprints.outcomes import outcome_of, said_in
from core.sprints.pool import Pool
from core.sprints.records import Meeting

ROUNDS = 3
"""How often the assistant hands its work over."""
UNREADABLE = 3
"""So many answers in a row that come to nothing stop the run."""
_AGREES = re.compile(r"\W*(i )?(agreed?|approved?|lgtm|looks good( to me)?|no (objections?|faults?( found)?))\W*", re.I)


def next_step(engine: Engine, pool: Pool, meeting: Meeting) -> Step | None:
    agenda, dialogue = agenda_of(meeting.topic), pool.dialogue
    rules = _rules(engine.rules, agenda, meeting)
    assistant, instructor = (rules.agent(name) for name in (agenda.assistant, agenda.instructor))
    assert assistant and instructor
    if dialogue.ending:
        return None
    instructs = next_by_token(rules, dialogue.turns) == instructor
    goal = render("sprints/duty.jinja", briefing=meeting.briefing, agenda=agenda, instructs=instructs)
    # Answers are numbered through the whole project, which is what a recording and a rewind go by.
    voice = replace(engine.voice, sample=lambda _: engine.voice.sample(pool.transcript), repository=pool.snapshot)
    shown = Transcript([dialogue.opening.but(goal=goal), *dialogue.steps[1:]])
    step = _limit(dialogue, assistant.name) or replace(engine, rules=rules, voice=voice).next_step(shown)
    if isinstance(step, Ending) and step.ended not in ("budget", "error"):
        return _close(pool, meeting, assistant.name, step)
    if isinstance(step, Reply):
        return _understood(step, instructs, agenda.assistant if instructs else agenda.instructor)
    if isinstance(step, Result) and step.talks:
        turn = replace(dialogue.turns[-1], results=[*dialogue.turns[-1].results, step])
        if problem := _against(pool, meeting, turn, by_assistant=turn.reply.agent == assistant.name):
            return step.but(outcome="refused", output=problem)
    return step


def _rules(team: Rules, agenda: Agenda, meeting: Meeting) -> Rules:
    """Only the instructor can stop. Faults that the static checks have found are mended before it looks."""
    roles = {agenda.assistant: "deny", agenda.instructor: "allow"}
    agents = [
        agent.but(commands=agent.commands | {"stop": right})
        for name, right in roles.items()
        if (agent := team.agent(name))
    ]
    opens = agenda.instructor_opens and not meeting.faults
    return team.but(
        agents=agents[::-1] if opens else agents, scheduler="token", commands=team.commands | {"stop": "allow"}
    )


def _limit(dialogue: Transcript, assistant: str) -> Ending | None:
    """Counted since the owner last spoke, or let them go on."""
    if dialogue.next_call or not dialogue.unprompted:
        return None
    turns = dialogue.turns[-dialogue.unprompted :]
    if len(turns) >= UNREADABLE and all(map(_came_to_nothing, turns[-UNREADABLE:])):
        last = turns[-1]
        cause = (
            "It was cut off." if last.reply.cut_off else last.results[-1].output if last.results else "It was empty."
        )
        words = f"{UNREADABLE} answers of the {last.reply.agent} in a row could not be used. The last: {cause}"
        return Ending(ended="error", words=words)
    if sum(turn.reply.agent == assistant and turn.talked for turn in turns) >= ROUNDS:
        return Ending(ended="max_steps", words=f"They did not agree in {ROUNDS} rounds.")
    return None


def _came_to_nothing(turn: Turn) -> bool:
    return all(result.outcome == "refused" and not result.by_person for result in turn.results)


def _understood(reply: Reply, instructs: bool, other: str) -> Reply:
    """Plain words are a message, or an agreement. Either ends a turn, so what comes after it is dropped."""
    calls, lines = list(reply.calls), reply.text.strip().splitlines()
    if lines and not reply.cut_off and not any(call.name in COMMANDS or call.id for call in calls):
        agrees = instructs and _AGREES.fullmatch(lines[-1])
        return reply.but(prose="", calls=[Call(name="stop" if agrees else "talk", arguments={"message": reply.text})])
    for place, call in enumerate(calls):
        if call.name in ("talk", "stop"):
            message = _message(call, other) or reply.prose
            problem = call.problem or "The answer was cut off. Give a shorter one." * reply.cut_off
            name = call.name if instructs else "talk"
            last = call.but(name=name, arguments={"message": message or "Done." * (name == "talk")}, problem=problem)
            return reply.but(prose="" if message == reply.prose else reply.prose, calls=[*calls[:place], last])
    return reply


def _message(call: Call, other: str) -> str:
    """A role's name may hold a space, so that without quotes its second word is read as the message's first."""
    given = {name: str(value or "") for name, value in call.arguments.items()}
    rest_of_name = other.lower().removeprefix(given.pop("to", "").lower()).strip() if "to" in given else ""
    return re.sub(
        rf"(?i)^{re.escape(rest_of_name)}\b[:,]?" if rest_of_name else "^", "", "\n".join(given.values())
    ).strip()


def _against(pool: Pool, meeting: Meeting, turn: Turn, *, by_assistant: bool) -> str:
    """Why a message cannot be passed on."""
    wrong = [result for result in turn.results if result.outcome != "done"]
    if any(result.outcome == "refused" or result.state for result in wrong):
        return EARLIER_COMMAND_FAILED
    try:
        if by_assistant:
            outcome_of(pool, meeting, said_in(turn))
    except InputError as error:
        return str(error)
    return ""


def _close(pool: Pool, meeting: Meeting, assistant: str, ending: Ending) -> Step:
    """At a limit, the last version that could be read stands. Without one, the run stops."""
    agenda, talks = agenda_of(meeting.topic), [turn for turn in pool.dialogue.turns if turn.talked]
    handed = [turn for turn in talks if turn.reply.agent == assistant]
    objections = [turn for turn in talks if turn.reply.agent != assistant]
    unsettled = said_in(objections[-1]) if objections and ending.ended != "stop" else ""
    try:
        return outcome_of(pool, meeting, said_in(handed[-1]) if handed else "", unsettled, ending.words)
    except InputError as error:
        return Ending(ended="error", words=f"{agenda.title} ended with nothing to go on. {ending.words} {error}")
