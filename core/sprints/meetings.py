"""In a meeting, two agents take turns: an assistant does the work, and an instructor asks for changes or agrees.

The agents' engine runs the meeting like any conversation. It lasts until the instructor agrees, or until a limit.
"""

from dataclasses import replace

from core.agents.engine import EARLIER_COMMAND_FAILED, Engine
from core.agents.rules import Rules
from core.agents.schedulers import next_by_token
from core.agents.steps import CommandResult, ConversationStep, Ending, Reply, Transcript, Turn
from core.errors import InputError
from core.llm.prompts import render
from core.sprints.agendas import Agenda, agenda_of
from core.sprints.history import ProjectHistory
from core.sprints.meeting_replies import interpret_reply
from core.sprints.outcomes import message_in, outcome_of
from core.sprints.records import Meeting

MAX_ROUNDS = 3
"""A meeting ends once the assistant has handed its work over this many times."""
MAX_UNUSABLE_ANSWERS = 3
"""The project stops with an error after this many unusable answers in a row."""


def next_step(engine: Engine, history: ProjectHistory, meeting: Meeting) -> ConversationStep | None:
    """Returns the next step of the open meeting, or None if it waits for the owner. The last step is its outcome."""
    agenda = agenda_of(meeting.topic)
    dialogue = history.dialogue
    rules = _meeting_rules(engine.rules, agenda, meeting)
    assistant = rules.agent(agenda.assistant)
    instructor = rules.agent(agenda.instructor)
    assert assistant and instructor
    if dialogue.ending:
        return None

    is_instructor = next_by_token(rules, dialogue.turns) == instructor
    goal = render("sprints/meeting_goal.jinja", briefing=meeting.briefing, agenda=agenda, is_instructor=is_instructor)
    step: ConversationStep | None = _ending_at_limit(dialogue, assistant.name)
    if step is None:
        dialogue_with_goal = Transcript([dialogue.opening.but(goal=goal), *dialogue.steps[1:]])
        step = _meeting_engine(engine, rules, history).next_step(dialogue_with_goal)

    if isinstance(step, Ending) and step.ended not in ("budget", "error"):
        return _close(history, meeting, assistant.name, step)
    if isinstance(step, Reply):
        partner = agenda.assistant if is_instructor else agenda.instructor
        return interpret_reply(step, is_instructor=is_instructor, partner=partner)
    if isinstance(step, CommandResult) and step.talks:
        last_turn = dialogue.turns[-1]
        turn = replace(last_turn, results=[*last_turn.results, step])
        if reason := _reason_to_refuse(history, meeting, turn, by_assistant=turn.reply.agent == assistant.name):
            return step.but(outcome="refused", output=reason)
    return step


def _meeting_rules(team: Rules, agenda: Agenda, meeting: Meeting) -> Rules:
    """Returns the team's rules for just these two agents, who take turns by `talk`. Only the instructor may stop."""
    agents = []
    for name, right_to_stop in [(agenda.assistant, "deny"), (agenda.instructor, "allow")]:
        if agent := team.agent(name):
            agents.append(agent.but(commands=agent.commands | {"stop": right_to_stop}))
    # The assistant mends what the static checks have found before the instructor looks at the code.
    if agenda.instructor_opens and not meeting.faults:
        agents.reverse()
    # The team may stop, but an agent's own right counts first. The "token" is the turn, which `talk` passes on.
    return team.but(agents=agents, scheduler="token", commands=team.commands | {"stop": "allow"})


def _meeting_engine(engine: Engine, rules: Rules, history: ProjectHistory) -> Engine:
    """Returns the project's engine with the meeting's rules, and with an overview of the files as they are by then."""

    def sample_number(_dialogue: Transcript) -> int:
        # A recording and a rewind both rely on answers being numbered through the whole project.
        return engine.model_client.next_sample_number(history.transcript)

    model_client = replace(engine.model_client, next_sample_number=sample_number, repository=history.snapshot)
    return replace(engine, rules=rules, model_client=model_client)


def _ending_at_limit(dialogue: Transcript, assistant: str) -> Ending | None:
    """Returns an Ending if a limit is reached. Turns count from when the owner last spoke or let the agents go on."""
    turns_since_owner = dialogue.unprompted
    if dialogue.next_call or turns_since_owner == 0:
        return None
    turns = dialogue.turns[-turns_since_owner:]
    latest_turns = turns[-MAX_UNUSABLE_ANSWERS:]
    if len(latest_turns) == MAX_UNUSABLE_ANSWERS and all(_is_unusable(turn) for turn in latest_turns):
        last_turn = turns[-1]
        summary = f"{MAX_UNUSABLE_ANSWERS} answers of the {last_turn.reply.agent} in a row could not be used."
        return Ending(ended="error", words=f"{summary} The last: {_why_unusable(last_turn)}")
    rounds = sum(turn.reply.agent == assistant and turn.talked for turn in turns)
    if rounds >= MAX_ROUNDS:
        return Ending(ended="max_steps", words=f"They did not agree in {MAX_ROUNDS} rounds.")
    return None


def _is_unusable(turn: Turn) -> bool:
    """Returns whether the turn had no command, or only commands that were refused. The owner's denials do not count."""
    return all(result.outcome == "refused" and not result.by_person for result in turn.results)


def _why_unusable(turn: Turn) -> str:
    if turn.reply.cut_off:
        return "It was cut off."
    if not turn.results:
        return "It was empty."
    return turn.results[-1].output


def _reason_to_refuse(history: ProjectHistory, meeting: Meeting, turn: Turn, *, by_assistant: bool) -> str | None:
    """Returns why the message that ends this turn cannot be passed on, or None if it can.

    An earlier command may have been refused or have left a broken file. A test that merely failed is no reason.
    """
    for result in turn.results:
        changed_the_files = result.state is not None
        if result.outcome == "refused" or (result.outcome == "failed" and changed_the_files):
            return EARLIER_COMMAND_FAILED
    if by_assistant:
        try:
            outcome_of(history, meeting, message_in(turn))
        except InputError as error:
            return str(error)
    return None


def _close(history: ProjectHistory, meeting: Meeting, assistant: str, ending: Ending) -> ConversationStep:
    """Returns the meeting's outcome, which comes from the assistant's last message even if the two did not agree.

    If there is no message that can be read, it returns an Ending that stops the project.
    """
    turns_with_message = [turn for turn in history.dialogue.turns if turn.talked]
    proposals = [turn for turn in turns_with_message if turn.reply.agent == assistant]
    objections = [turn for turn in turns_with_message if turn.reply.agent != assistant]
    agreed = ending.ended == "stop"
    message = message_in(proposals[-1]) if proposals else ""
    unsettled = message_in(objections[-1]) if objections and not agreed else ""
    try:
        return outcome_of(history, meeting, message, unsettled=unsettled, closing_words=ending.words)
    except InputError as error:
        title = agenda_of(meeting.topic).title
        return Ending(ended="error", words=f"{title} ended with nothing to go on. {ending.words} {error}")
