"""`patchbay locate`: where an issue most likely lies, with no model."""

from pathlib import Path
from typing import Annotated

import typer

from cli import options


def locate(
    context: typer.Context,
    repo: options.Repo,
    issue: options.IssueFile,
    rev: options.Rev = "",
    subfolder: options.Subfolder = "",
    top: Annotated[int, typer.Option(metavar="N", min=1, help="How many files and elements to list.")] = 10,
    embeddings: options.Embeddings = False,
    repro: options.ReproFile = None,
    test_cmd: options.TestCommand = None,
    python: options.Python = None,
    sandbox: options.SandboxName = None,
    json: options.Json = False,
) -> None:
    """Rank the files and functions that an issue points to. Needs no model."""
    from cli.output import print_json, print_table
    from core import Home
    from core.issues.issue import read_issue
    from core.localize.ranking import locate_in
    from core.repo.capture import capture, find_repository
    from core.store.cleaning import using_caches

    home, report, repository = (
        Home.default(),
        read_issue(options.issue_given(issue)),
        find_repository(repo, rev, subfolder),
    )
    context.with_resource(using_caches(home))
    origin, coverage = capture(home, repository), None
    if repro:
        from core.runs.settings import changed, default_settings
        from core.validate.spectrum import measure_coverage_without_run

        given = {"sandbox": sandbox, "python": python, "command": test_cmd}
        checks = changed(default_settings(home).checks, **{name: value for name, value in given.items() if value})
        coverage = measure_coverage_without_run(
            home, origin, report, options.repro_given(repro, Path(repository.location)), checks
        )
    files, elements = locate_in(home, origin, report, top, embeddings, coverage)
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
