"""`patchbay graph`: which file imports which, and what a change or a traceback involves."""

from pathlib import Path
from typing import Annotated, Any

import typer

from cli import options


def graph(
    context: typer.Context,
    repo: options.Repo,
    rev: options.Rev = "",
    subfolder: options.Subfolder = "",
    changed: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="Plan the tests for a change to this file or folder.")
    ] = None,
    patch: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take the graph after this diff, and plan the tests for it.")
    ] = None,
    traceback: Annotated[
        Path | None, typer.Option(metavar="FILE", help="List the functions in this traceback, and what they call.")
    ] = None,
    json: options.Json = False,
) -> None:
    """List the imports between files, or the files that a change affects, dependencies first."""
    from cli.output import harmless, print_json
    from core import Home, InputError
    from core.issues.issue import issue_text
    from core.localize.context import traceback_context
    from core.repair.candidates import Candidate, build_candidate
    from core.repo import find_repository
    from core.repo.capture import capture
    from core.repo.graph import changed_edges, dependency_graph, plan_tests
    from core.repo.paths import files_named
    from core.store.cleaning import using_caches

    home, repository = Home.default(), find_repository(repo, rev, subfolder)
    context.with_resource(using_caches(home))
    snapshot = patched = capture(home, repository).snapshot(home)
    paths = [path for given in changed or () for path in files_named(given, repository.location, snapshot.files)]
    result: dict[str, Any] = {}
    if patch:
        candidate = build_candidate(
            snapshot, Candidate(number=1, origin="person", given=options.read_file(patch, "diff"))
        )
        if candidate.patch is None:
            raise InputError(f"{patch}: {candidate.reason}")
        patched = candidate.patched(snapshot)
        paths += snapshot.changed(patched)
        result["added"], result["removed"] = changed_edges(snapshot, patched)
    if paths:
        result["test_plan"] = plan_tests(snapshot, paths, patched)
    if traceback:
        found = traceback_context(patched, issue_text(options.read_file(traceback, "traceback")))
        if not found:
            raise InputError(f"{traceback} has no frame in this repository.")
        result["context"] = [
            each.model_dump(include={"path", "name", "start", "end"}) | {"why": why} for each, why in found
        ]
    edges = sorted(dependency_graph(patched).edges)
    if json:
        print_json({"edges": edges, **result})
        return
    lines = [
        *(
            f"{sign} {start} -> {end}"
            for sign, key in (("+", "added"), ("-", "removed"))
            for start, end in result.get(key, ())
        ),
        *result.get("test_plan", ()),
        *("{path}:{start}-{end}  {name}  ({why})".format(**each) for each in result.get("context", ())),
    ]
    print(harmless("\n".join(lines or (f"{start} -> {end}" for start, end in edges))))
