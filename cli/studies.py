"""`patchbay bench codegen`, `testgen` and `projects`: AutoDev's and AgileCoder's studies."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from cli import bench_options as shared
from cli import options
from cli.agent import settings_for_agents

if TYPE_CHECKING:
    from core.bench.functions.study import FunctionStudyJob
    from core.bench.projects import ProjectStudyJob
    from core.jobs.commands import CommandOptions


def study_of(task: Literal["code", "tests"]) -> Callable[..., None]:
    def study(
        problems: Annotated[
            Path, typer.Argument(metavar="PROBLEMS", help="HumanEval or MBPP, or a file with their fields.")
        ],
        solver: Annotated[
            Literal["agents", "sprints", "one-shot", "reference", "empty"],
            typer.Option(case_sensitive=False, help="The last two need no model, and check the harness."),
        ] = "agents",
        samples: Annotated[int, typer.Option(metavar="N", min=1, max=1000, help="Attempts at each problem.")] = 1,
        temperature: Annotated[
            float | None, typer.Option(metavar="T", min=0, max=2, help="Default: 0, or 0.8 for several attempts.")
        ] = None,
        instances: shared.Instances = None,
        limit: shared.Limit = None,
        rules: options.Rules = None,
        max_steps: options.MaxSteps = None,
        max_sprints: options.MaxSprints = 3,
        graph: options.Graph = True,
        team: options.Team = None,
        workers: Annotated[int, typer.Option(metavar="N", min=1, max=64, help="Attempts at once.")] = 2,
        timeout: Annotated[float, typer.Option(metavar="SECONDS", help="For each command and test.")] = 20,
        sandbox: options.SandboxName = None,
        model: options.ModelName = None,
        base_url: options.BaseUrl = None,
        max_cost: Annotated[float | None, typer.Option(metavar="DOLLARS", min=0, help="For the whole study.")] = None,
        tool_calls: options.ToolCalls = None,
        json: options.Json = False,
    ) -> None:
        from core import InputError
        from core.agents.rules import with_limits
        from core.bench.functions.problems import read_problems
        from core.bench.functions.study import RULES, FunctionStudyJob
        from core.sprints import Terms

        known = {each.id: each for each in read_problems(options.read_file(problems, "problems"), problems.name)}
        if unknown := [key for key in instances or () if key not in known]:
            raise InputError(f"{problems.name} has no problem {unknown[0]}.")
        if solver == "sprints" and task != "code":
            raise InputError("Sprints write code. Use them with codegen.")
        checks = options.given(sandbox=sandbox, timeout=timeout)
        settings = settings_for_agents(model, base_url, max_cost, tool_calls, checks, needs_model=False)
        text = options.team_given(team) if solver == "sprints" else options.rules_given(rules) or RULES
        if temperature is None:
            temperature = 0.8 if samples > 1 else 0.0
        job = FunctionStudyJob(
            settings=settings,
            workers=workers,
            task=task,
            solver=solver,
            problems=[known[key] for key in dict.fromkeys(instances or known)][:limit],
            samples=samples,
            rules=with_limits(text, steps=max_steps),
            temperature=temperature,
            terms=Terms(max_sprints=max_sprints, graph=graph),
        )
        _run_function_study(job, options.command_options(json))

    return study


def resume_function_study(subject: str, command: "CommandOptions") -> None:
    from core import Home
    from core.bench.functions.study import FunctionStudyJob
    from core.jobs.queue import latest_payload

    _run_function_study(latest_payload(Home.default(), subject, FunctionStudyJob), command)


def _run_function_study(job: "FunctionStudyJob", command: "CommandOptions") -> None:
    from cli.interruptions import resumable
    from cli.output import print_json, print_table
    from core import Home
    from core.bench.functions.figures import summary
    from core.bench.functions.study import carry_out_study
    from core.jobs.running import run_here

    with resumable(command) as progress:
        attempts = run_here(Home.default(), job.subject, job, carry_out_study, progress)
    if command.as_json:
        rows = [
            vars(attempt) | {"verdict": asdict(attempt.verdict), "usage": attempt.usage.model_dump()}
            for attempt in attempts
        ]
        print_json(summary(attempts) | {"attempts": rows})
    else:
        print_table(("", job.solver), _in_words(summary(attempts)))


def _in_words(figures: dict[str, Any]) -> list[tuple[str, str]]:
    shares = {f"pass@{k}": share for k, share in figures["pass_at"].items()} | {
        name.replace("_", " ").capitalize(): figures.get(name)
        for name in ("tests_pass", "call_the_function", "coverage_of_correct", "coverage_of_all")
    }
    rows = [
        ("Problems", f"{figures['problems']:,}, with {figures['samples']:,} at each"),
        *((name, f"{share:.1%}") for name, share in shares.items() if share is not None),
        ("Commands per task", ", ".join(f"{name} {mean:.2f}" for name, mean in figures["commands_per_task"].items())),
        ("Sprints per task", f"{figures['sprints_per_task']:.2f}" if "sprints_per_task" in figures else ""),
        ("Tokens per task", f"{figures['tokens_per_task']:,.0f}" * bool(figures["tokens_per_task"])),
        ("Ended by", ", ".join(f"{name} {number}" for name, number in figures["ended"].items())),
    ]
    return [row for row in rows if row[1]]


def projects(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="With a .md or .txt file for each program.")],
    max_sprints: options.MaxSprints = 3,
    graph: options.Graph = True,
    team: options.Team = None,
    limit: shared.Limit = None,
    workers: Annotated[int, typer.Option(metavar="N", min=1, max=64, help="Programs at once.")] = 2,
    python: options.Python = None,
    timeout: options.Timeout = 120,
    sandbox: options.SandboxName = None,
    model: options.ModelName = None,
    base_url: options.BaseUrl = None,
    max_cost: Annotated[float | None, typer.Option(metavar="DOLLARS", min=0, help="For the whole study.")] = None,
    tool_calls: options.ToolCalls = None,
    json: options.Json = False,
) -> None:
    """Build a program in sprints for each file of requirements."""
    from core.bench.projects import ProjectStudyJob, requirement_files
    from core.sprints import Terms

    requirements = dict([*requirement_files(folder).items()][:limit])
    checks = options.given(sandbox=sandbox, timeout=timeout, python=python)
    job = ProjectStudyJob(
        settings=settings_for_agents(model, base_url, max_cost, tool_calls, checks),
        workers=workers,
        requirements=requirements,
        terms=Terms(max_sprints=max_sprints, graph=graph),
        team=options.team_given(team),
    )
    _run_project_study(job, options.command_options(json))


def resume_project_study(subject: str, command: "CommandOptions") -> None:
    from core import Home
    from core.bench.projects import ProjectStudyJob
    from core.jobs.queue import latest_payload

    _run_project_study(latest_payload(Home.default(), subject, ProjectStudyJob), command)


def _run_project_study(job: "ProjectStudyJob", command: "CommandOptions") -> None:
    from cli.interruptions import resumable
    from cli.output import print_json, print_table
    from core import Home
    from core.bench.projects import build_projects, figures
    from core.jobs.running import run_here
    from core.wording import count, dollars

    with resumable(command) as progress:
        built = run_here(Home.default(), job.subject, job, build_projects, progress)
    each, total = {name: figures([project]) for name, project in built.items()}, figures([*built.values()])
    if command.as_json:
        return print_json(total | {"projects": [{"file": name} | each[name] | built[name].summary() for name in built]})
    rows = [
        (
            *(name, "not ticked off" if row["executability"] is None else f"{row['executability']:.0%}", row["errors"]),
            *(
                f"{row['sprints']:.3g}",
                f"{row['tokens']:,.0f}",
                "unknown" if row["cost"] is None else dollars(row["cost"]),
            ),
        )
        for name, row in (each | {"All": total}).items()
    ]
    print_table(("", "Executability", "Errors", "Sprints", "Tokens", "Cost"), rows)
    if waiting := total["to_tick_off"]:
        print(f"\nTry {count(waiting, 'program')}, tick the requirements off on the Sprints page, and run this again.")
    return None
