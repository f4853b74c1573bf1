"""What a person can do in a conversation. Each is one more step, after which the agents go on."""

import secrets
import time

from core.agents.conversation import Brief, Conversation, append, head_of, open_conversation
from core.agents.engine import permitted
from core.agents.rules import DEFAULT_RULES, read_rules
from core.agents.steps import Approval, Call, Remark, Result, Step
from core.agents.written import read_commands
from core.errors import InputError
from core.home import Home
from core.issues import Issue
from core.records import Record, storable
from core.repo.capture import nowhere
from core.runs import jobs
from core.runs.actions import keep_pasted
from core.runs.conflicts import Conflict
from core.runs.settings import Settings
from core.runs.store import open_store

MAX_TEXT = 500_000
NO_MODEL = "Agents need a model. Choose an endpoint, or copy and paste."


def start_conversation(
    home: Home,
    brief: Brief,
    settings: Settings,
    rules: str = DEFAULT_RULES,
    *,
    attended: bool = True,
    key: str = "",
    listed: bool = True,
) -> Conversation:
    """Its job is queued."""
    read_rules(rules)
    brief = brief.but(goal=said(brief.goal, "goal"))
    if settings.model.kind == "none":
        raise InputError(NO_MODEL)
    store, key = open_store(home), key or secrets.token_hex(5)
    name = "new project" if brief.repository == nowhere(home) else brief.repository.name
    with store.transaction():
        store.insert(
            "runs",
            id=key,
            kind="conversation" if listed else "study",
            title=Issue(text=brief.goal).title,
            project=f"{brief.example} (example)" if brief.example else brief.name or name,
            settings=settings.model_dump_json(),
            created=time.time(),
            setup=brief.model_dump_json(),
        )
        store.insert("conversations", run=key, rules=rules, attended=attended)
        jobs.enqueue(store, key, Record())
        return open_conversation(home, key)


def approve(conversation: Conversation, edited: str | None = None) -> Conversation:
    """`edited` is the command as text, to run in its place. It too must be one that the agent may give."""
    call, turn = _waiting(conversation, "approval"), conversation.transcript.open_turn
    if edited is not None and turn:
        calls = read_commands(said(edited, "command"))[1]
        if [each.name for each in calls] != [call.name]:
            raise InputError(f"Keep it one /{call.name} command. To get another, deny this one and say why.")
        call = calls[0].but(id=call.id)
        permitted(conversation.rules, turn, call)
    return decide(conversation, Approval(call=call))


def deny(conversation: Conversation, reason: str = "") -> Conversation:
    words = f"The user denied this. {said(reason, 'reason') if reason.strip() else ''}".strip()
    call = _waiting(conversation, "approval")
    return decide(conversation, Result(call=call, outcome="refused", output=words, by_person=True))


def answer(conversation: Conversation, text: str) -> Conversation:
    call = _waiting(conversation, "answer")
    return decide(conversation, Result(call=call, outcome="done", output=said(text, "answer"), by_person=True))


def remark(conversation: Conversation, text: str) -> Conversation:
    """Interrupts whatever is under way, however far the conversation has come meanwhile."""
    with conversation.store.transaction():
        if (latest := conversation.reloaded()).head is None:
            raise InputError("The conversation has not begun yet.")
        return decide(latest, Remark(text=said(text, "remark")))


def pause(conversation: Conversation) -> Conversation:
    jobs.cancel(conversation.store, conversation.id)
    return conversation.reloaded()


def go_on(conversation: Conversation) -> Conversation:
    """After a pause or a failure; or after an ending, with the limit on steps counted anew."""
    if conversation.path and conversation.transcript.ending:
        return decide(conversation, Remark())
    jobs.enqueue(conversation.store, conversation.id, Record())
    return conversation.reloaded()


def rewind(conversation: Conversation, entry: int) -> Conversation:
    """Back to just after a step of any branch, files included. It then pauses, so that the person can speak first."""
    store, key = conversation.store, conversation.id
    with store.transaction():
        append(store, key, conversation.at(entry).head, Remark(rewinds=True), conversation.person)
        jobs.enqueue(store, key, Record())
        return pause(conversation)


def paste_answer(conversation: Conversation, text: str) -> Conversation:
    keep_pasted(conversation.ledger, conversation.job, text)
    return go_on(conversation)


def change_rules(conversation: Conversation, text: str) -> Conversation:
    """They hold from the next command on."""
    read_rules(text)
    with conversation.store.transaction():
        conversation.store.rows("UPDATE conversations SET rules = ? WHERE run = ?", text, conversation.id)
        under_way = conversation.reloaded()
        waits = conversation.standing in ("approval", "answer")
        return go_on(under_way) if waits or under_way.standing in ("running", "waiting") else under_way


def configure(conversation: Conversation, settings: Settings) -> Conversation:
    """They hold once the agents next go on."""
    conversation.store.rows("UPDATE runs SET settings = ? WHERE id = ?", settings.model_dump_json(), conversation.id)
    return conversation.reloaded()


def consent_to_no_isolation(conversation: Conversation) -> Conversation:
    settings = conversation.reloaded().settings
    return go_on(configure(conversation, settings.but(checks=settings.checks.but(sandbox="local"))))


def _waiting(conversation: Conversation, wanted: str) -> Call:
    if conversation.standing != wanted or (call := conversation.transcript.next_call) is None:
        raise InputError(f"No command waits for an {wanted}.")
    return call


def decide(conversation: Conversation, step: Step) -> Conversation:
    with conversation.store.transaction():
        note(conversation, step)
        jobs.enqueue(conversation.store, conversation.id, Record())
    return conversation.reloaded()


def note(conversation: Conversation, step: Step) -> None:
    store, key = conversation.store, conversation.id
    with store.transaction():
        if head_of(store, key) != conversation.head:
            raise Conflict("The conversation has gone on since this page was drawn. Look again.")
        append(store, key, conversation.head, step, conversation.person)


def said(text: str, what: str) -> str:
    if not text.strip() or len(text) > MAX_TEXT:
        raise InputError(f"The {what} is empty, or over {MAX_TEXT:,} characters.")
    return storable(text.strip())
