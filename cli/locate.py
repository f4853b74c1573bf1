"""`patchbay locate`: where an issue most likely lies, with no model."""

from typing import Annotated

import typer

from cli import options


def locate(
    repo: options.Repo,
    issue: options.IssueFile,
    rev: options.Rev = "",
    subfolder: options.Subfolder = "",
    top: Annotated[int, typer.Option(metavar="N", min=1, help="How many files and elements to list.")] = 10,
    json: options.Json = False,
) -> None:
    """Rank the files and functions that an issue points to. Needs no model."""
    from cli.output import print_json, print_table
    from core import Home
    from core.issues import read_issue
    from core.localize import locate
    from core.repo import find_repository

    report = read_issue(options.issue_given(issue))
    files, elements = locate(Home.default(), find_repository(repo, rev, subfolder), report.text, top)
    if json:
        fields = {"path", "name", "start", "end"}
        print_json(
            {
                "files": [file.model_dump() for file in files],
                "elements": [
                    item.element.model_dump(include=fields) | {"score": item.score, "why": item.why}
                    for item in elements
                ],
            }
        )
    else:
        print_table(("File", "Score", "Why"), [(file.path, f"{file.score:.2f}", file.why) for file in files])
        print()
        print_table(("Element", "Where", "Why"), [(item.element.name, item.element, item.why) for item in elements])
    raise typer.Exit(0 if files else 1)
