"""`patchbay labels`: summarise, import and export labels, and measure how far annotators agree."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cli import bench_options as shared
from cli import options

if TYPE_CHECKING:
    from core import Home
    from core.bench.annotation.labels import Entry
    from core.bench.annotation.schemes import Scheme

app = typer.Typer(help="Summarise, import and export labels, and measure agreement.", rich_markup_mode=None)
File = Annotated[Path, typer.Argument(metavar="FILE", help="Labels in CSV or JSON Lines.")]
SchemeName = Annotated[str, typer.Option("--scheme", metavar="NAME", help="A scheme's name, or its YAML file.")]


@app.command()
def summary(file: File, scheme: SchemeName = "", json: options.Json = False) -> None:
    """Count a file's labels, and tell which instances make Lite-S. Stores no label."""
    from cli.output import print_figure, print_json
    from core.bench.annotation.labels import agreed_by_item
    from core.bench.annotation.subsets import LITE_S, distribution

    found, entries = _read([file], scheme)
    values, counts = agreed_by_item(entries), dict[str, dict[str, float]]()
    figure, kept = distribution(found, values), LITE_S.of(values) if found.name == LITE_S.scheme else None
    for bar in (bar for bar in figure.bars if bar.count):
        counts.setdefault(bar.group, {})[bar.label] = bar.count
    if json:
        return print_json({"scheme": found.name, "total": len(values), "counts": counts, "lite_s": kept})
    print_figure(figure)
    print(f"\n{len(values):,} in all." + (f" Lite-S keeps {len(kept):,}." if kept is not None else ""))
    return None


@app.command("import")
def import_(
    file: File,
    scheme: SchemeName = "",
    annotator: Annotated[
        str, typer.Option(metavar="NAME", help="For rows that name none. Default: the file's name.")
    ] = "",
    json: options.Json = False,
) -> None:
    """Store a file's labels. Those that they replace stay in the history."""
    from cli.output import print_json, say
    from core.bench.annotation.exchange import import_labels

    found, entries = _read([file], scheme, annotator)
    say(import_labels(_home(), found, entries))
    if json:
        print_json({"scheme": found.name, "imported": len(entries)})


@app.command()
def export(
    scheme: SchemeName = "issues",
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A .csv or .jsonl file. Default: CSV on standard output.")
    ] = None,
) -> None:
    """Write every annotator's labels, and the settled ones."""
    from cli.output import deliver
    from core.bench.annotation.exchange import export_labels

    as_json = output is not None and output.suffix.lower() in (".jsonl", ".json")
    deliver(export_labels(*_stored(scheme), as_json=as_json), output)


@app.command()
def agreement(
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...", help="Default: the stored labels.")] = None,
    scheme: SchemeName = "",
    json: options.Json = False,
) -> None:
    """Fleiss' kappa for each dimension, and Cohen's for each pair of annotators."""
    from cli.output import print_json, print_table, say
    from core.bench.annotation import agreement as measures

    found = measures.agreement(*(_read(files, scheme) if files else _stored(scheme or "issues")))
    if json:
        print_json({"dimensions": [*map(asdict, found)]})
    elif found:
        print_table(*measures.overall_table(found))
        print()
        print_table(*measures.pairs_table(found))
    if not found:
        say("No item has labels of two annotators.")
        raise typer.Exit(1)


@app.command()
def subset(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    drop: Annotated[
        list[str] | None, typer.Option(metavar="[DIMENSION=]VALUE", help="Leave these out. Repeatable.")
    ] = None,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="[DIMENSION=]VALUE", help="Of its dimension, only these.")
    ] = None,
    scheme: SchemeName = "issues",
    json: options.Json = False,
) -> None:
    """List a subset's instances. With a filter on the labels, define it first."""
    from cli.output import print_json
    from core.bench.annotation.schemes import find_scheme
    from core.bench.annotation.subsets import filter_from, keep_subset, members

    if drop or keep:
        keep_subset(_home(), name, filter_from(find_scheme(_home(), scheme), drop or (), keep or ()))
    ids = sorted(members(_home(), name))
    print_json({"instances": ids}) if json else print(*ids, sep="\n")


@app.command()
def suggestions(data: shared.Data, json: options.Json = False) -> None:
    """Compare what the plain checks suggest with the stored labels."""
    from cli.output import print_json, print_table
    from core import InputError
    from core.bench.annotation.suggestions import check_suggestions, checks_table

    if not (checked := check_suggestions(shared.open_dataset(data))):
        raise InputError("None of its instances has a label in the scheme “issues”. Import some first.")
    print_json({"dimensions": [*map(asdict, checked)]}) if json else print_table(*checks_table(checked))


def _home() -> "Home":
    from core import Home

    return Home.default()


def _read(files: list[Path], scheme: str, annotator: str = "") -> tuple["Scheme", list["Entry"]]:
    from core.bench.annotation.exchange import read_labels
    from core.bench.annotation.schemes import find_scheme, schemes

    possible = [find_scheme(_home(), scheme)] if scheme else [*schemes(_home()).values()]
    return read_labels(shared.contents(files), possible, annotator)


def _stored(scheme: str) -> tuple["Scheme", list["Entry"]]:
    from core.bench.annotation.labels import entries
    from core.bench.annotation.schemes import find_scheme

    found = find_scheme(_home(), scheme)
    return found, entries(_home(), found)
