"""An issue may come from a stranger, so its shell commands never run without a sandbox until a person has read them."""

from core.issue_examples.example import IssueExample
from core.repo.snapshot import Snapshot
from core.validate.behaviour.observer import NEEDS_ISOLATION
from core.validate.example_outcome import ExampleOutcome, reproduce
from core.validate.runner import Runner


def reproduce_if_safe(
    runner: Runner, snapshot: Snapshot, example: IssueExample | None, suite_command: str, attempt: int = 0
) -> ExampleOutcome:
    """Works like `reproduce`, but answers `unclear` in place of running unread shell commands without isolation."""
    is_unread_shell = example is not None and example.language == "shell" and example.author != "person"
    if is_unread_shell and not runner.environment.sandbox.isolated:
        return ExampleOutcome(result="unclear", reason=NEEDS_ISOLATION, example=example)
    return reproduce(runner, snapshot, example, suite_command, attempt)
