"""`patchbay bisect` finds the commit that brought a bug, or the one that fixed it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cli import options

if TYPE_CHECKING:
    from core.jobs.commands import CommandOptions
    from core.repo.lineage import Commit
    from core.runs import Setup
    from core.triage.bisecting.records import Bisection
    from core.validate.settings import CheckSettings


def bisect(
    repo: options.Repo,
    issue: Annotated[
        str | None, typer.Option(metavar="FILE", help="The bug report: a file, its URL, or - for standard input.")
    ] = None,
    repro: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A test or a script that fails wherever the bug is.")
    ] = None,
    start: Annotated[
        str, typer.Option("--from", metavar="REV", help="The older end. Default: as far back as needed.")
    ] = "",
    end: Annotated[str, typer.Option("--to", metavar="REV", help="The newer end. Default: HEAD.")] = "",
    subfolder: options.Subfolder = "",
    test_cmd: options.TestCommand = None,
    python: options.Python = None,
    image: options.Image = None,
    allow_network: options.AllowNetwork = False,
    timeout: options.Timeout = None,
    exclude_test: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="As for fix. It changes nothing, since no suite runs.")
    ] = None,
    sandbox: options.SandboxName = None,
    json: options.Json = False,
) -> None:
    """Find the commit that brought a bug, or the one that fixed it. Needs no model."""
    from cli.interruptions import resumable
    from core import Home, InputError
    from core.issues.issue import read_issue
    from core.repo import find_repository
    from core.runs.settings import changed, default_settings
    from core.triage.bisecting.ends import capture_ends
    from core.triage.bisecting.job import bisect_here
    from core.triage.bisecting.records import BisectRequest

    if not issue and not repro:
        raise InputError("Say what shows the bug: give --issue or --repro.")
    home = Home.default()
    repository = find_repository(repo, end, subfolder)
    text = read_issue(options.read_issue_option(issue)).text if issue else ""
    test = options.read_repro_option(repro, Path(repository.location)) if repro else None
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
    with resumable(options.command_options(json)) as progress, _saying_a_failed_build():
        origin, oldest = capture_ends(home, repository, start.strip(), progress)
        request = BisectRequest(origin=origin, checks=checks, repro=test, issue=text, start=oldest)
        subject, bisection = bisect_here(home, request, progress)
    _print_and_exit(subject, bisection, json)


def resume_bisection(subject: str, command: "CommandOptions") -> None:
    from cli.interruptions import resumable
    from core import Home
    from core.triage.bisecting.job import stored_bisection
    from core.worker.control import resume_here

    with resumable(command) as progress, _saying_a_failed_build():
        resume_here(Home.default(), subject, progress)
    _print_and_exit(subject, stored_bisection(Home.default(), subject), command.as_json)


def with_bug_commit(setup: "Setup", checks: "CheckSettings", json: bool) -> "Setup":
    """Bisects for `patchbay fix --bisect`, and says what was found."""
    from cli.interruptions import resumable
    from cli.output import say
    from core import Home
    from core.triage.bisecting.of_runs import bisect_for_setup

    with resumable(options.command_options(json)) as progress, _saying_a_failed_build():
        setup, bisection = bisect_for_setup(Home.default(), setup, checks, progress)
    say(bisection.summary)
    return setup


@contextmanager
def _saying_a_failed_build() -> Iterator[None]:
    from cli.output import say_build_log
    from core import Home
    from core.jobs.running import JobUnfinished

    try:
        yield
    except JobUnfinished as unfinished:
        say_build_log(Home.default(), unfinished.job)
        raise


def _print_and_exit(subject: str, bisection: "Bisection", json: bool) -> None:
    from cli.output import print_json, printable

    if json:
        print_json({"run": subject, **_as_json(bisection)})
    else:
        print(printable(_as_text(bisection)))
    raise typer.Exit(0 if bisection.commit else 1)


def _id_of(commit: "Commit | None") -> str | None:
    return commit.id if commit else None


def _as_json(bisection: "Bisection") -> dict[str, Any]:
    steps = [
        {"commit": step.commit.id, "result": step.result, "reason": step.reason, "output": step.output}
        for step in bisection.steps
    ]
    return {
        "commit": _id_of(bisection.commit),
        "kind": bisection.kind,
        "steps": steps,
        "summary": bisection.summary,
        "subject": bisection.commit.subject if bisection.commit else None,
        "release": bisection.release or None,
        "merge": _id_of(bisection.merge),
        "range": list(bisection.range) if bisection.range else None,
        "suspects": [commit.id for commit in bisection.suspects],
        "diff": bisection.diff,
        "notes": bisection.notes,
    }


def _as_text(bisection: "Bisection") -> str:
    from core.triage.bisecting.records import STEP_LABELS

    steps = [
        f"{step.commit.short}  {step.commit.day}  {STEP_LABELS[step.result]:14}  {step.commit.subject[:70]}"
        for step in bisection.steps
    ]
    sections = {"Steps": "\n".join(steps), "Suspects": "\n".join(commit.label for commit in bisection.suspects)}
    if sides := bisection.steps_before_and_after:
        sections |= {"Before it": sides[0].output or sides[0].reason, "With it": sides[1].output or sides[1].reason}
    parts = [f"{heading}:\n{indent(text.rstrip(), '  ')}" for heading, text in sections.items() if text]
    conclusion = [bisection.summary, *(f"Note: {note}" for note in bisection.notes)]
    return "\n\n".join([*parts, "\n".join(conclusion)])
