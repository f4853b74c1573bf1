"""`patchbay inbox`: import many issues, and list each with its likely files and duplicates."""

from pathlib import Path
from typing import Annotated

import typer

from cli import options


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
    from cli.output import Echo, print_json, print_table
    from core import Home, InputError
    from core.issue_lists import files_at, read_issue_list
    from core.repo import find_repository
    from core.runs.inbox import entries, import_issues, triage

    home, given = Home.default(), read_issue_list(file for path in issues for file in files_at(path))
    ids = import_issues(home, find_repository(repo, rev, subfolder), given)
    triage(home, Echo())
    by_id = {entry.id: entry for entry in entries(home)}
    if problem := next((by_id[each].problem for each in ids if by_id[each].problem), None):
        raise InputError(problem)
    listed = [
        (entry, [path for path, _ in entry.files or ()], [by_id[other] for other in entry.duplicates])
        for entry in map(by_id.__getitem__, ids)
    ]
    if json:
        rows = [
            {"number": each.number, "title": each.title, "files": files, "duplicates": [o.label for o in others]}
            for each, files, others in listed
        ]
        print_json({"issues": rows})
    else:
        print_table(
            ("Issue", "Title", "Likely files", "Likely duplicates"),
            [
                (each.label, each.title, "\n".join(files), " ".join(o.label for o in others))
                for each, files, others in listed
            ],
        )
