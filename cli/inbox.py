"""`patchbay inbox` imports many issues, and lists each with its likely files and duplicates."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cli import options

if TYPE_CHECKING:
    from core.jobs.commands import CommandOptions


def inbox(
    repo: options.Repo,
    issues: Annotated[
        list[Path], typer.Argument(metavar="ISSUES...", help="JSON from gh issue list, CSV, or a folder of Markdown.")
    ],
    rev: options.Rev = "",
    subfolder: options.Subfolder = "",
    json: options.Json = False,
) -> None:
    """Put many issues into the app's inbox, with their likely files and duplicates. Needs no model."""
    from cli.interruptions import resumable
    from core import Home
    from core.issues.lists import files_at, read_issue_list
    from core.repo import find_repository
    from core.triage.inbox import import_and_rank

    issue_list = read_issue_list(file for path in issues for file in files_at(path))
    repository = find_repository(repo, rev, subfolder)
    with resumable(options.command_options(json)) as progress:
        subject = import_and_rank(Home.default(), repository, issue_list, progress)
    _print_issues(subject, json)


def resume_ranking(subject: str, command: "CommandOptions") -> None:
    from cli.interruptions import resumable
    from core import Home
    from core.worker.control import resume_here

    with resumable(command) as progress:
        resume_here(Home.default(), subject, progress)
    _print_issues(subject, command.as_json)


def _print_issues(subject: str, json: bool) -> None:
    """Prints the issues that the subject's job has ranked."""
    from cli.output import print_json, print_table
    from core import Home
    from core.jobs.queue import latest_payload
    from core.triage.inbox import entries
    from core.triage.ranking import InboxJob

    home = Home.default()
    by_id = {entry.id: entry for entry in entries(home)}
    json_rows = []
    table_rows = []
    for entry_id in latest_payload(home, subject, InboxJob).entries:
        entry = by_id[entry_id]
        files = [path for path, _ in entry.files or ()]
        duplicates = [by_id[other].label for other in entry.duplicates]
        json_rows.append({"number": entry.number, "title": entry.title, "files": files, "duplicates": duplicates})
        table_rows.append((entry.label, entry.title, "\n".join(files), " ".join(duplicates)))
    if json:
        print_json({"issues": json_rows})
    else:
        print_table(("Issue", "Title", "Likely files", "Likely duplicates"), table_rows)
