"""`patchbay reproduce` runs an issue's example, and says whether the bug shows at one revision."""

from textwrap import indent
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cli import options

if TYPE_CHECKING:
    from core.validate.example_outcome import ExampleOutcome

_LOG_CHARACTERS = 4000


def reproduce(
    repo: options.Repo,
    issue: options.IssueFile,
    rev: options.Rev = "",
    subfolder: options.Subfolder = "",
    test_cmd: options.TestCommand = None,
    python: options.Python = None,
    image: options.Image = None,
    allow_network: options.AllowNetwork = False,
    timeout: options.Timeout = None,
    exclude_test: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="As for fix. It changes nothing, since no test runs.")
    ] = None,
    sandbox: options.SandboxName = None,
    json: options.Json = False,
) -> None:
    """Run an issue's example, and say whether the bug reproduces. Needs no model."""
    from cli.output import PrintedProgress, print_json, printable, say
    from core import Home
    from core.environments.failures import SetupFailed
    from core.repo import find_repository
    from core.runs.settings import changed, default_settings
    from core.triage.reproducing import reproduce_issue

    home = Home.default()
    repository = find_repository(repo, rev, subfolder)
    text = options.read_issue_option(issue)
    flags = options.given_flags(
        sandbox=sandbox,
        python=python,
        image=image,
        network=allow_network or None,
        command=test_cmd,
        timeout=timeout,
        excluded=exclude_test,
    )
    checks = changed(default_settings(home).checks, **flags)
    try:
        outcome = reproduce_issue(home, repository, text, checks, PrintedProgress())
    except SetupFailed as error:
        say(error.log[-_LOG_CHARACTERS:].rstrip())
        raise
    if json:
        print_json(_outcome_as_json(outcome))
    else:
        print(printable(_outcome_as_text(outcome)))
    raise typer.Exit(0 if outcome.result in ("reproduces", "not_reproduced") else 1)


def _outcome_as_json(outcome: "ExampleOutcome") -> dict[str, Any]:
    return {
        "result": outcome.result,
        "reason": outcome.reason,
        "script": outcome.script,
        "output": outcome.output,
        "files": outcome.example.files if outcome.example else {},
    }


def _outcome_as_text(outcome: "ExampleOutcome") -> str:
    from core.validate.example_outcome import RESULT_LABELS

    example = outcome.example
    sections = {"Script": outcome.script}
    if example:
        sections |= {f"File {path}": content for path, content in example.files.items()}
        sections |= {"Notes": "\n".join(example.notes), "Reported error": example.reported_error}
    sections["Output"] = outcome.output
    parts = [f"{heading}:\n{indent(text.rstrip(), '  ')}" for heading, text in sections.items() if text]
    return "\n\n".join([*parts, f"{RESULT_LABELS[outcome.result]}: {outcome.reason}"])
