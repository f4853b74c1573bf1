"""`patchbay score` and `patchbay trajectories`: the process of agents' runs."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from cli import options
from cli.bench_options import Output

if TYPE_CHECKING:
    from core.trajectories.assessment import Assessment
    from core.trajectories.reference import Labelled

app = typer.Typer(help="Import agents' runs into the app, and export runs.", rich_markup_mode=None)
Outcomes = Annotated[
    list[Path] | None, typer.Option(metavar="FILE", help="A CSV of outcomes, or the SWE-bench harness's report.")
]


def score(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An agent's run, or a folder of runs.")],
    reference: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A passing run of the same task, or a folder. Repeatable.")
    ] = None,
    outcome: Annotated[
        Literal["pass", "fail"] | None, typer.Option(help="For the tier. The score does not see it.")
    ] = None,
    outcomes: Outcomes = None,
    json: options.Json = False,
) -> None:
    """Label a run's steps, find its waste, and score it against two or more passing runs."""
    from cli.output import print_json, print_table, say
    from core.trajectories.scoring import score_files

    scored, notes = score_files(file, reference or (), outcomes or ())
    for note in notes:
        say(f"Note: {note}")
    results = [
        _result(run, found, run.trajectory.passed if outcome is None else outcome == "pass") for run, found in scored
    ]
    alone = len(results) == 1 and not file.is_dir()
    if json:
        print_json((results[0] if alone else {"runs": results}) | {"notes": notes})
    elif alone:
        _print_run(results[0])
    else:
        columns = ("name", "model", "score", "tier", "lucky_kind")
        print_table(
            ("Run", "Model", "Score", "Tier", "Luck"),
            [["" if each[name] is None else each[name] for name in columns] for each in results],
        )


@app.command("import")
def import_(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Runs, folders of runs, or outcomes.")],
) -> None:
    """Put runs on the Trajectories page. A file of outcomes alone applies to the runs that are there."""
    from cli.output import say
    from core import Home
    from core.trajectories.files import find_trajectories
    from core.trajectories.library import import_found, listed

    found, home = find_trajectories(paths), Home.default()
    say(import_found(home, found))
    for problem in found.problems:
        say(f"Left out: {problem}")
    listed(home)


@app.command()
def atif(
    run: Annotated[str, typer.Argument(metavar="RUN", help="The id of a run or a conversation.")], output: Output = None
) -> None:
    """Write one of Patchbay's own runs in ATIF, with its human decisions."""
    from cli.output import deliver
    from core import Home
    from core.trajectories.own_conversations import own_atif

    deliver(own_atif(Home.default(), run), output)


@app.command()
def best(
    least_score: Annotated[float, typer.Option("--min-score", metavar="N", min=0, max=100)] = 70,
    per_task: Annotated[int | None, typer.Option(metavar="N", min=1, help="At most so many of each task.")] = None,
    output: Output = None,
) -> None:
    """Write the best imported passes as training data."""
    from cli.output import deliver, say
    from core import Home
    from core.trajectories.library import listed, load
    from core.trajectories.models import best_runs
    from core.trajectories.training import as_training_data
    from core.wording import count

    home = Home.default()
    runs = best_runs(listed(home), least_score, per_task)
    say(f"{count(len(runs), 'run')}.")
    if not runs:
        raise typer.Exit(1)
    deliver(as_training_data(load(home, run.id).trajectory for run in runs), output)


def _result(run: "Labelled", found: "Assessment", passed: bool | None) -> dict[str, Any]:
    """Steps are counted from 1."""
    from core.trajectories.assessment import tier
    from core.trajectories.tools import in_words

    trajectory, parting = run.trajectory, found.divergence
    return {
        **{name: getattr(trajectory, name) for name in ("name", "format", "task", "model")},
        "steps": [
            {
                "stage": act.stage,
                "action": in_words(step).partition("\n")[0][:200],
                "why": act.why,
                "tokens": step.tokens,
            }
            for step, act in zip(trajectory.steps, run.acts, strict=True)
        ],
        "score": found.score,
        "signals": found.signals,
        "waste": [asdict(each) | {"steps": [step + 1 for step in each.steps]} for each in found.waste],
        "references": len(found.reference.paths) if found.reference else 0,
        "divergence": parting and {"step": parting.step + 1, "missed": str(parting.missed)},
        "verified": found.verified,
        "passed": passed,
        "tier": tier(found.score, passed),
        "lucky_kind": found.lucky_kind(passed),
    }


def _print_run(result: dict[str, Any]) -> None:
    from cli.output import harmless, print_table

    wasted = {step: each["kind"] for each in result["waste"] for step in each["steps"]}
    rows = [
        (number, step["stage"], step["action"][:110], wasted.get(number, ""))
        for number, step in enumerate(result["steps"], 1)
    ]
    print_table(("Step", "Stage", "Action", "Waste"), rows)
    print(", ".join(f"{name} {value:.2f}" for name, value in result["signals"].items() if value is not None))
    if parting := result["divergence"]:
        print(harmless(f"It leaves the best path at step {parting['step']}, and never gets to: {parting['missed']}."))
    verdict = ", ".join(filter(None, [f"Score {result['score']}", result["tier"], result["lucky_kind"]]))
    print(verdict if result["references"] else "A score needs two passing runs of the task, as --reference.")
