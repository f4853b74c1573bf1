"""`patchbay bench`: run a benchmark in batches, grade the patches, and report."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from cli import bench_options as shared
from cli import options

if TYPE_CHECKING:
    from core.bench.batches import Batch
    from core.bench.report import BenchmarkReport
    from core.jobs.commands import CommandOptions

app = typer.Typer(help="Run a benchmark in batches, grade the patches, and report.", rich_markup_mode=None)


@app.command("import")
def import_(
    data: shared.Data,
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="For the data set. Default: its file's.")] = "",
    predictions: shared.Predictions = None,
    reports: shared.Reports = None,
    system: Annotated[str, typer.Option(metavar="NAME", help="Whose they are. Default: as the files say.")] = "",
    clones: shared.Clones = None,
    environments: shared.Environments = None,
    pull_images: shared.PullImages = None,
    json: options.Json = False,
) -> None:
    """Import a data set, and other systems' predictions and verdicts."""
    from cli.output import print_json, say
    from core.bench.predictions import system_kinds
    from core.wording import count

    dataset = shared.open_dataset(data, clones, environments, pull_images, name)
    shared.import_results(dataset, predictions, reports, system)
    say(f"The data set “{dataset.name}” has {count(len(dataset.ids), 'instance')}.")
    if json:
        print_json({"dataset": dataset.name, "instances": dataset.ids, "systems": [*system_kinds(dataset)]})


@app.command()
def run(
    data: shared.Data,
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="For the batch. Default: the model's.")] = "",
    instances: shared.Instances = None,
    repos: shared.Repos = None,
    subset: shared.Subset = "",
    limit: shared.Limit = None,
    answers: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Replay recorded answers, or Agentless's files. Repeatable."),
    ] = None,
    recorded_run: Annotated[str, typer.Option(metavar="NAME", help="Which, if the answers are of several runs.")] = "",
    candidates: Annotated[
        list[str] | None, typer.Option(metavar="SYSTEM", help="Enter its patches beside the samples. Repeatable.")
    ] = None,
    samples: options.Samples = None,
    tests: Annotated[
        Literal["whole", "nearest", "none"], typer.Option(help="The regression tests that help to choose a patch.")
    ] = "whole",
    grade: Annotated[bool, typer.Option("--grade", help="Grade each instance's samples after its run.")] = False,
    model: options.ModelName = None,
    base_url: options.BaseUrl = None,
    max_cost: Annotated[float | None, typer.Option(metavar="DOLLARS", help="For the whole batch. Default: 20.")] = None,
    max_tokens: Annotated[int | None, typer.Option(metavar="N", help="For the whole batch.")] = None,
    max_cost_each: options.MaxCost = None,
    clones: shared.Clones = None,
    environments: shared.Environments = None,
    pull_images: shared.PullImages = None,
    python: options.Python = None,
    test_cmd: options.TestCommand = None,
    timeout: options.Timeout = None,
    sandbox: options.SandboxName = None,
    workers: shared.Workers = None,
    scheduler: shared.Scheduler = "",
    json: options.Json = False,
) -> None:
    """Run the pipeline on each instance. The same command resumes it, and pays for nothing twice."""
    from core.bench.planning import batch_settings, plan_runs
    from core.bench.recordings import read_recordings
    from core.bench.selection import select_instances
    from core.runs.settings import changed

    dataset = shared.open_dataset(data, clones, environments, pull_images)
    ids = select_instances(dataset, instances or (), repos or (), subset)
    recordings = read_recordings(shared.contents(answers), recorded_run) if answers else None
    settings = batch_settings(dataset.home, tests=tests, samples=samples)
    each = settings.each.but(
        model=options.model_given(settings.each.model, model, base_url, max_cost_each),
        checks=changed(
            settings.each.checks, **options.given(python=python, command=test_cmd, timeout=timeout, sandbox=sandbox)
        ),
    )
    more = options.given(max_cost=max_cost, max_tokens=max_tokens, workers=workers, candidates=candidates)
    settings = changed(
        settings, each=each, graded=() if grade else None, grade_samples=grade, scheduler=scheduler, **more
    )
    _carry_out(plan_runs(dataset, name, ids, settings, recordings, limit), options.command_options(json))


@app.command()
def evaluate(
    data: shared.Data,
    systems: shared.Systems = None,
    predictions: shared.Predictions = None,
    reports: shared.Reports = None,
    instances: shared.Instances = None,
    repos: shared.Repos = None,
    subset: shared.Subset = "",
    limit: shared.Limit = None,
    all_samples: Annotated[
        bool, typer.Option("--all-samples", help="Also the patches that a batch did not choose.")
    ] = False,
    again: Annotated[bool, typer.Option("--again", help="Also those that have a grade.")] = False,
    clones: shared.Clones = None,
    environments: shared.Environments = None,
    pull_images: shared.PullImages = None,
    python: options.Python = None,
    test_cmd: options.TestCommand = None,
    timeout: options.Timeout = None,
    sandbox: options.SandboxName = None,
    workers: shared.Workers = None,
    scheduler: shared.Scheduler = "",
    json: options.Json = False,
) -> None:
    """Grade predictions by the hidden tests; or, given the official harness's report, take its verdicts."""
    from core.bench.planning import batch_settings, plan_grading
    from core.bench.report import build_report
    from core.bench.selection import select_instances
    from core.runs.settings import changed

    dataset = shared.open_dataset(data, clones, environments, pull_images)
    names = shared.import_results(dataset, predictions, reports, systems[0] if systems and len(systems) == 1 else "")
    ids, names = select_instances(dataset, instances or (), repos or (), subset, limit), systems or names
    if reports:
        return _print(build_report(dataset, ids, names), json)
    settings = batch_settings(dataset.home)
    checks = changed(
        settings.each.checks, **options.given(python=python, command=test_cmd, timeout=timeout, sandbox=sandbox)
    )
    more = options.given(
        workers=workers, graded=names, grade_samples=all_samples, grade_again=again, scheduler=scheduler
    )
    return _carry_out(
        plan_grading(dataset, ids, changed(settings, each=settings.each.but(checks=checks), **more)),
        options.command_options(json),
    )


@app.command()
def report(
    data: shared.Data,
    systems: shared.Systems = None,
    instances: shared.Instances = None,
    repos: shared.Repos = None,
    subset: shared.Subset = "",
    output: Annotated[Path | None, typer.Option(metavar="DIR", help="Write each table there as CSV.")] = None,
    json: options.Json = False,
) -> None:
    """Resolved shares, cost, locations, the funnel and the gain of selection."""
    from cli.output import print_figure, print_json
    from core.bench.predictions import require_systems
    from core.bench.report import build_report
    from core.bench.run_results import collect_assisted
    from core.bench.selection import select_instances

    collect_assisted(dataset := shared.open_dataset(data))
    built = build_report(
        dataset,
        select_instances(dataset, instances or (), repos or (), subset),
        require_systems(dataset, systems) if systems else (),
    )
    if output:
        output.mkdir(parents=True, exist_ok=True)
        for name, table in built.csv_files().items():
            (output / name).write_bytes(table)
    if json:
        return print_json({"systems": built.summary(), "figures": {each.name: each.rows() for each in built.figures}})
    _print(built, json)
    for figure in (each for each in built.figures if each.name != "resolved"):
        print_figure(figure)
    return None


@app.command()
def export(
    data: shared.Data,
    system: Annotated[
        str, typer.Option(metavar="NAME", help="A batch or an imported system, if there are several.")
    ] = "",
    output: shared.Output = None,
) -> None:
    """Write predictions as the official swebench harness reads them."""
    from cli.output import deliver
    from core.bench.predictions import export_predictions
    from core.bench.run_results import collect_assisted

    collect_assisted(dataset := shared.open_dataset(data))
    deliver(export_predictions(dataset, system), output)


def resume_batch(subject: str, command: "CommandOptions") -> None:
    from core import Home
    from core.bench.batches import BatchJob
    from core.bench.coordinator import batch_of
    from core.jobs.queue import latest_payload

    home = Home.default()
    _carry_out(batch_of(home, latest_payload(home, subject, BatchJob)), command)


def _carry_out(batch: "Batch", command: "CommandOptions") -> None:
    from cli.interruptions import resumable
    from cli.output import say
    from core.bench.coordinator import run_batch_here
    from core.bench.report import build_report

    say(f"{batch.name}: {batch.summary()}")
    with resumable(command) as progress:
        run_batch_here(batch, progress)
    items = batch.items()
    say(f"{batch.name}: {batch.summary()} {batch.message}".strip())
    built = build_report(batch.dataset, [item.instance for item in items], batch.systems())
    _print(
        built,
        command.as_json,
        batch=batch.name,
        instances=[item._asdict() for item in items],
        usage=batch.spent().model_dump(),
        message=batch.message,
    )
    raise typer.Exit(0 if all(item.state == "done" for item in items) else 1)


def _print(built: "BenchmarkReport", json: bool, **more: object) -> None:
    from cli.output import print_json, print_table

    if json:
        print_json({**more, "systems": built.summary(), "verdicts": built.verdicts()})
    elif built.systems:
        print_table(*built.overview())
