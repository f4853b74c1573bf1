"""This module turns what an assistant has said and done in a meeting into the record that closes the meeting."""

from core.agents.steps import ProcessStep, Turn
from core.errors import InputError
from core.sprints import reading
from core.sprints.history import ProjectHistory
from core.sprints.records import CodeChanges, Delivery, Meeting, SprintReview, TestPlan, as_process_step
from core.sprints.scope import check_start_command, check_written_tests, resolve_test_targets

MANUAL_PATH = "README.md"


def message_in(turn: Turn) -> str:
    """Returns the message that ends a turn.

    Models often write the substance first and then a short `talk`, so prose longer than the message is included.
    """
    message = str(turn.results[-1].call.arguments["message"]).strip()
    prose = turn.reply.prose
    return message if len(message) >= len(prose) else f"{prose}\n{message}"


def outcome_of(
    history: ProjectHistory, meeting: Meeting, message: str, unsettled: str = "", closing_words: str = ""
) -> ProcessStep:
    """Returns the outcome in the assistant's message, or raises an InputError that tells it what to correct.

    `unsettled` is the instructor's last objection if the two did not agree. `closing_words` is what came with `stop`.
    """
    match meeting.topic:
        case "backlog":
            return as_process_step(reading.read_backlog(message))
        case "planning":
            return as_process_step(reading.read_sprint_plan(message, history.unfinished))
        case "testing":
            return as_process_step(_test_plan(history, message, unsettled))
        case "fixing":
            start_command = _corrected_start_command(history, closing_words)
            if start_command is not None:
                return as_process_step(TestPlan(tests={}, start=start_command))
            return as_process_step(_code_changes(history, meeting, unsettled))
        case "review":
            return as_process_step(
                SprintReview(summary=message, deliver=history.must_deliver or reading.asks_to_deliver(message))
            )
        case "delivery":
            return _delivery_step(history, reading.read_manual(message))
        case "development" | "basics" | "fit" | "criteria":
            return as_process_step(_code_changes(history, meeting, unsettled))


def _test_plan(history: ProjectHistory, message: str, unsettled: str) -> TestPlan:
    tasks_with_tests = [*history.planned, *history.tests_of]
    named_tests = reading.read_tests_by_task(message, history.planned, tasks_with_tests)
    check_written_tests(history)
    tests = resolve_test_targets(history, named_tests)
    start_command = reading.read_start_command(message)
    check_start_command(history, start_command)
    return TestPlan(tests=tests, start=start_command, unsettled=unsettled)


def _corrected_start_command(history: ProjectHistory, closing_words: str) -> str | None:
    """Returns the new start command, if the Tester gave a usable one when it agreed to a fix."""
    try:
        command = reading.read_start_command(closing_words)
        check_start_command(history, command)
    except InputError:
        return None
    return command


def _code_changes(history: ProjectHistory, meeting: Meeting, unsettled: str) -> CodeChanges:
    if history.snapshot == history.start:
        raise InputError("No file has been written. Write each with /write, before you talk.")
    return CodeChanges(topic=meeting.topic, changed=tuple(history.changed_in_meeting), unsettled=unsettled)


def _delivery_step(history: ProjectHistory, manual: str) -> ProcessStep:
    """Records the delivery. A new project's last commit gets the manual as its README, unless the team wrote one."""
    delivery = Delivery(instructions=manual)
    earlier_manuals = [earlier.instructions.encode() for earlier in history.all(Delivery)]
    if history.start.files:
        return as_process_step(delivery)
    readme = history.snapshot.read(MANUAL_PATH)
    if readme is not None and readme not in earlier_manuals:
        return as_process_step(delivery)

    state = history.transcript.state
    tree = history.snapshot.with_files({MANUAL_PATH: manual.encode()}).tree
    amended_commit = state.commits[-1].but(tree=tree)
    return as_process_step(delivery, state.but(tree=tree, commits=(*state.commits[:-1], amended_commit)))
