"""`patchbay sprint`: from requirements to a program, unattended."""

import sys
from typing import Annotated

import typer

from cli import options


def sprint(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="An empty folder, or a repository to add a feature to.")],
    requirements: Annotated[str, typer.Option(metavar="FILE", help="What is to be built, or - for standard input.")],
    max_sprints: options.MaxSprints = 3,
    apply: Annotated[
        bool, typer.Option("--apply", help="Commit the result: into DIR if it is empty, or else to a new branch.")
    ] = False,
    team: options.Team = None,
    graph: options.Graph = True,
    answers: options.Answers = None,
    test_cmd: options.TestCommand = None,
    python: options.Python = None,
    image: options.Image = None,
    allow_network: options.AllowNetwork = False,
    timeout: options.Timeout = None,
    sandbox: options.SandboxName = None,
    output: options.Output = None,
    model: options.ModelName = None,
    base_url: options.BaseUrl = None,
    max_cost: options.MaxCost = None,
    tool_calls: options.ToolCalls = None,
    json: options.Json = False,
) -> None:
    """Let a team of agents build what the requirements ask for, and print its diff. DIR stays as it is."""
    from cli.agent import settings_for_agents
    from cli.output import Echo, print_json, print_table, say
    from core import Home, PatchbayError
    from core.agents import Brief
    from core.repo import find_repository
    from core.sprints import Terms, actions, develop_unattended
    from core.sprints.requirements import read_requirements

    options.check_output(output)
    brief = Brief(
        repository=find_repository(folder),
        goal=read_requirements(options.read_file(requirements, "requirements file"), requirements),
        recording=options.answers_given(answers),
    )
    checks = options.given(
        sandbox=sandbox, python=python, image=image, command=test_cmd, timeout=timeout, network=allow_network or None
    )
    settings = settings_for_agents(model, base_url, max_cost, tool_calls, checks, recorded=bool(answers))
    terms = Terms(max_sprints=max_sprints, graph=graph)

    project = develop_unattended(Home.default(), brief, settings, terms, options.team_given(team), Echo())
    result, patch, spent = project.summary(), project.conversation.patch, project.conversation.ledger.spent()
    if rows := [(f"{task['number']}. {task['title']}", task["status"], task["reason"]) for task in result["tasks"]]:
        print_table(("Task", "Status", "Why"), rows, stderr=True)
    say(f"Ended by {result['ended']}. {result['message']}".strip() + f" Spent {spent}." * bool(spent.tokens))
    if output and patch:
        output.write_bytes(patch)
    applied = False
    try:
        if apply and project.delivery:
            say(actions.apply(project, brief.repository.location, f"patchbay/{result['run']}"))
            applied = True
    except PatchbayError as error:  # The work is paid for, so its result is still given.
        say(f"It was not applied. {error}")
    if json:
        print_json(result | {"patch": patch})
    elif patch and not output and not applied:
        sys.stdout.buffer.write(patch)
    done = result["ended"] == "stop" and not project.pool.unfinished and applied == apply
    raise typer.Exit(0 if done else 2 if project.conversation.job else 1)
