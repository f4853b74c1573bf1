"""The `patchbay` command. Each command imports `core` only when it runs, so that help comes at once."""

import io
import sys

import typer

from cli import (
    agent,
    bench,
    doctor,
    fix,
    graph,
    inbox,
    labels,
    locate,
    model,
    people,
    runs,
    score,
    sharing,
    sprint,
    studies,
    ui,
)

app = typer.Typer(
    help="From a bug report to a tested patch, with a person at every step. With no command, opens the app.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.callback(invoke_without_command=True)(ui.by_default)
for command in (
    *(ui.ui, fix.demo, locate.locate, fix.fix, agent.agent, sprint.sprint),
    *(runs.runs, runs.resume, runs.cancel),
    *(graph.graph, inbox.inbox, score.score, doctor.doctor),
    *(sharing.export, sharing.import_, sharing.replay, sharing.delete, sharing.clean),
):
    app.command(command.__name__.rstrip("_"))(command)
bench.app.command("codegen", help="Write each problem's function, and judge it by hidden tests.")(
    studies.study_of("code")
)
bench.app.command("testgen", help="Write tests for each problem's function.")(studies.study_of("tests"))
bench.app.command()(studies.projects)
app.add_typer(model.app, name="model")
app.add_typer(people.app, name="people")
app.add_typer(bench.app, name="bench")
app.add_typer(labels.app, name="labels")
app.add_typer(score.app, name="trajectories")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A terminal need not know UTF-8.
    try:
        sys.exit(app(prog_name="patchbay", standalone_mode=False))
    except (typer.Abort, KeyboardInterrupt):
        sys.exit(130)
    except Exception as error:
        from cli.output import refuse
        from core import PatchbayError
        from sandbox import SandboxError

        if isinstance(error, typer.TyperException):
            refuse(f"{error.format_message()} See patchbay --help.")
        if isinstance(error, PatchbayError | SandboxError | OSError):
            refuse(str(error))
        raise


__all__ = ["main"]
