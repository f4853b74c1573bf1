"""From what an assistant has said and done to a typed record. What cannot be read raises, and is asked for again."""

from contextlib import suppress

from core.agents.steps import Minute, Turn
from core.errors import InputError
from core.sprints import reading
from core.sprints.pool import Pool
from core.sprints.records import Delivery, Meeting, Review, TestPlan, Work, as_minute
from core.sprints.scope import checked_start, checked_tests

MANUAL = "README.md"


def said_in(turn: Turn) -> str:
    """Models often put the substance before the command that hands it over."""
    message, prose = str(turn.results[-1].call.arguments["message"]).strip(), turn.reply.prose
    return message if len(message) >= len(prose) else f"{prose}\n{message}"


def outcome_of(pool: Pool, meeting: Meeting, said: str, unsettled: str = "", last_words: str = "") -> Minute:
    """`unsettled` and `last_words` are the instructor's."""
    match meeting.topic:
        case "backlog":
            return as_minute(reading.backlog(said))
        case "planning":
            return as_minute(reading.sprint_plan(said, pool.unfinished))
        case "testing":
            tests = checked_tests(pool, reading.tests_by_task(said, pool.planned, [*pool.planned, *pool.tests_of]))
            start = checked_start(pool, reading.start_command(said))
            return as_minute(TestPlan(tests=tests, start=start, unsettled=unsettled))
        case "fixing":
            with suppress(InputError):
                return as_minute(TestPlan(tests={}, start=checked_start(pool, reading.start_command(last_words))))
        case "review":
            return as_minute(Review(summary=said, deliver=pool.must_deliver or reading.delivers(said)))
        case "delivery":
            return _delivered(pool, reading.manual(said))
    if pool.snapshot == pool.start:
        raise InputError("No file has been written. Write each with /write, before you talk.")
    return as_minute(Work(topic=meeting.topic, changed=tuple(pool.changed_in_meeting), unsettled=unsettled))


def _delivered(pool: Pool, manual: str) -> Minute:
    """A new project gets the manual as its README, in its last commit, unless the team has written one."""
    delivery, state = Delivery(instructions=manual), pool.transcript.state
    earlier = [each.instructions.encode() for each in pool.all(Delivery)]
    if pool.start.files or pool.snapshot.read(MANUAL) not in (None, *earlier):
        return as_minute(delivery)
    tree = pool.snapshot.with_files({MANUAL: manual.encode()}).tree
    return as_minute(delivery, state.but(tree=tree, commits=(*state.commits[:-1], state.commits[-1].but(tree=tree))))
