"""This module runs an issue's example on one version of the code, statement by statement."""

import json
import posixpath
import shlex
from collections.abc import Callable

from core.issue_examples.example import ExampleLanguage, IssueExample, Statement
from core.issue_examples.statements import statements_of
from core.records import Record
from core.repo.snapshot import Snapshot
from core.validate import example_support
from core.validate.observations import Observation
from core.validate.reports import Report
from core.validate.repro_runs import start_of_python_command
from core.validate.runner import RunnerRequest, RunsTests

STATEMENT_SECONDS = 20.0
TOTAL_SECONDS = 120.0
EXAMPLE_FOLDER = ".patchbay-example"
"""This folder of the work copy holds `statements.json`, and the example's own files in `files`."""
TIMEOUT_ERROR = "TimeoutError: the statement did not finish"
CRASH_ERROR = "SystemError: the process ended"
STARTED_KEY = "(started)"
REACHED_KEY = "(reached the project)"
"""The probe writes an observation with each of these two keys once it has come so far."""
_WATCHDOG_WORDS = "Timeout ("
"""Python's `faulthandler` prints this when it ends a process that hangs."""


class ExampleRun(Record):
    """An ExampleRun holds what an example did on one version of the code."""

    observations: dict[str, Observation] = {}
    """These are the results by the statements' keys, in the script's order."""
    problem: str = ""
    """This says why some statements have no result."""
    output: str = ""
    """The command printed this outside any statement."""
    reached_project: bool = True
    """The example used the project's code, and did more than import it. This is assumed where it is not measured."""


def _python_command(snapshot: Snapshot, suite_command: str) -> str:
    start, folder = start_of_python_command(snapshot, suite_command)
    example_folder = posixpath.relpath(posixpath.join("/", snapshot.subfolder, EXAMPLE_FOLDER), folder)
    return f"{start}python -m patchbay_example {shlex.quote(example_folder)}"


COMMANDS: dict[ExampleLanguage, Callable[[Snapshot, str], str]] = {
    "python": _python_command,
    "javascript": lambda *_: example_support.javascript_command(EXAMPLE_FOLDER),
    "shell": lambda *_: example_support.shell_command(EXAMPLE_FOLDER),
}
"""Each of these returns the command that runs the statements in `EXAMPLE_FOLDER`, given the suite's command."""


def run_example(
    runner: RunsTests,
    snapshot: Snapshot,
    example: IssueExample,
    suite_command: str,
    attempt: int = 0,
    statement_seconds: float = STATEMENT_SECONDS,
    records_calls: bool = False,
) -> ExampleRun:
    """Runs all statements in one process. Raises InputError if the script cannot be split."""
    statements = statements_of(example)
    settings = {
        "statements": [{"key": statement.key, "code": statement.code} for statement in statements],
        "seconds": statement_seconds,
        "records_calls": records_calls,
        "timeout_error": TIMEOUT_ERROR,
        "started_key": STARTED_KEY,
        "reached_key": REACHED_KEY,
    }
    folder = posixpath.join(snapshot.subfolder, EXAMPLE_FOLDER)
    files = {f"{folder}/files/{path}": content.encode() for path, content in example.files.items()}
    files[f"{folder}/statements.json"] = json.dumps(settings).encode()
    for name, text in example_support.support_files(snapshot, example).items():
        files[f"{folder}/{name}"] = text.encode()
    command = COMMANDS[example.language](snapshot, suite_command)
    request = RunnerRequest(command=command, seconds=TOTAL_SECONDS, attempt=attempt)
    return _read_run(statements, runner.run(snapshot.with_files(files), request))


def _read_run(statements: list[Statement], report: Report) -> ExampleRun:
    seen = {observation.key: observation for observation in report.observations}
    if STARTED_KEY not in seen:
        reason = report.problem or report.output.strip().rpartition("\n")[2][:200]
        return ExampleRun(problem=f"The example did not start. {reason}".strip(), output=report.output)
    observations = {}
    problem = ""
    reached_project = REACHED_KEY in seen
    for statement in statements:
        if statement.key in seen:
            observations[statement.key] = seen[statement.key].but(input=statement.code)
            continue
        first_line = statement.code.partition("\n")[0][:80]
        was_stopped_from_outside = "timed out" in report.problem or "at the limit" in report.problem
        if was_stopped_from_outside:
            problem = f"The example reached a limit at `{first_line}`. {report.problem}"
            break
        raised = TIMEOUT_ERROR if _WATCHDOG_WORDS in report.output else CRASH_ERROR
        observations[statement.key] = Observation(key=statement.key, input=statement.code, raised=raised)
        reached_project = True  # The process could not say so any more.
        if statement is not statements[-1]:
            problem = f"The example's process ended at `{first_line}`."
        break
    return ExampleRun(observations=observations, problem=problem, output=report.output, reached_project=reached_project)
