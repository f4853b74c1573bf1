"""This module interprets a model's reply in a meeting, where every turn must end with a message or an agreement."""

import re

from core.agents.commands import COMMANDS
from core.agents.steps import CommandCall, Reply

_AGREEMENT = re.compile(
    r"\W*(i )?(agreed?|approved?|lgtm|looks good( to me)?|no (objections?|faults?( found)?))\W*", re.IGNORECASE
)
"""This matches a line such as "I agree.", "**LGTM**" or "No faults found"."""


def interpret_reply(reply: Reply, *, is_instructor: bool, partner: str) -> Reply:
    """Returns the reply with the commands that it means. `partner` is the name of the meeting's other agent.

    Plain words count as `talk`, or as `stop` if the instructor agrees. Any command after either one is dropped.
    """
    lines = reply.text.strip().splitlines()
    has_command = any(call.name in COMMANDS or call.id for call in reply.calls)
    if lines and not has_command and not reply.cut_off:
        agrees = is_instructor and _AGREEMENT.fullmatch(lines[-1])
        call = CommandCall(name="stop" if agrees else "talk", arguments={"message": reply.text})
        return reply.but(prose="", calls=[call])

    for index, call in enumerate(reply.calls):
        if call.name in ("talk", "stop"):
            message = _message_of(call, partner) or reply.prose
            last_call = _closing_call(call, message, is_instructor=is_instructor, cut_off=reply.cut_off)
            prose = "" if message == reply.prose else reply.prose
            return reply.but(prose=prose, calls=[*reply.calls[:index], last_call])
    return reply


def _closing_call(call: CommandCall, message: str, *, is_instructor: bool, cut_off: bool) -> CommandCall:
    """Returns the call that ends a turn. Only the instructor can stop, so the assistant's `stop` becomes `talk`."""
    name = call.name if is_instructor else "talk"
    if name == "talk" and not message:
        message = "Done."
    problem = call.problem
    if cut_off and not problem:
        problem = "The answer was cut off. Give a shorter one."
    return call.but(name=name, arguments={"message": message}, problem=problem)


def _message_of(call: CommandCall, partner: str) -> str:
    """Returns the text of a `talk` or a `stop`, without the addressee.

    A role's name may hold a space. In `/talk to=Scrum Master Hello`, the parser takes "Master" for part of the message.
    """
    arguments = {name: str(value or "") for name, value in call.arguments.items()}
    addressee = arguments.pop("to", None)
    message = "\n".join(arguments.values())
    if addressee is not None:
        rest_of_name = partner.lower().removeprefix(addressee.lower()).strip()
        if rest_of_name:
            message = re.sub(rf"^{re.escape(rest_of_name)}\b[:,]?", "", message, flags=re.IGNORECASE)
    return message.strip()
