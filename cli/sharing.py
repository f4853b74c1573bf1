"""`patchbay export`, `import`, `replay`, `delete` and `clean`: what is done with a run as a whole."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from cli import options

RunId = Annotated[str, typer.Argument(metavar="RUN", help="Its id, as in the URL and in a command's JSON.")]


def export(
    run: RunId, output: Annotated[Path, typer.Option(metavar="FILE", help="A name that ends in .html gets the report.")]
) -> None:
    """Write a run or a conversation as a bundle, or as a report."""
    from core import Home
    from core.sharing import export_bundle, html_report

    options.check_output(output)
    output.write_bytes(
        (html_report if output.suffix.lower() in (".html", ".htm") else export_bundle)(Home.default(), run)
    )


def import_(
    bundle: Annotated[Path, typer.Argument(metavar="BUNDLE")],
    publish: Annotated[bool, typer.Option("--publish", help="Offer it to each student in demo mode.")] = False,
    json: options.Json = False,
) -> None:
    """Import a bundle, and print its new id. Nothing runs."""
    from cli.output import print_json
    from core import Home
    from core.formats.tables import read_file
    from core.sharing import import_bundle, replays
    from core.sharing.archive import MAX_BUNDLE_BYTES

    key = (replays.publish if publish else import_bundle)(Home.default(), read_file(bundle, MAX_BUNDLE_BYTES))
    print_json({"run": key}) if json else print(key)


def replay(
    run: RunId,
    sandbox: options.SandboxName = None,
    stop_at: options.StopAt = None,
    output: options.Output = None,
    json: options.Json = False,
) -> None:
    """Play a repair run again, unattended, with the answers that it got. Needs no key."""
    from cli.fix import carry_out
    from core import Home
    from core.runs import open_run
    from core.runs.settings import changed
    from core.sharing.replays import replay_of

    setup, settings = replay_of(open_run(Home.default(), run))
    checks = changed(settings.checks, **options.given(sandbox=sandbox))
    carry_out(setup, settings.but(checks=checks), stop_at, output, json)


def delete(runs: Annotated[list[str], typer.Argument(metavar="RUN...")]) -> None:
    """Delete runs or conversations for good."""
    from core import Home
    from core.runs.deleting import delete_run

    for run in runs:
        delete_run(Home.default(), run)


def clean(
    caches: Annotated[
        list[str] | None,
        typer.Argument(metavar="[CACHE]...", help="environments, clones, index, reports or snapshots. Default: all."),
    ] = None,
) -> None:
    """Clear what Patchbay can make again. Runs stay whole."""
    from core import Home
    from core.store.cleaning import CACHES, cache_sizes, clear_caches
    from core.wording import megabytes

    before = sum(cache_sizes(Home.default()).values())
    clear_caches(Home.default(), [name.lower() for name in caches] if caches else CACHES)
    print(f"Freed {megabytes(max(0, before - sum(cache_sizes(Home.default()).values())))}.", file=sys.stderr)
