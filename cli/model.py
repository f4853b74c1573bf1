"""`patchbay model` serves a model on this machine."""

import os
from typing import Annotated

import typer

app = typer.Typer(help="Serve a model on this machine.", rich_markup_mode=None)


@app.command()
def serve(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME or FOLDER]", help="On Hugging Face. Default: a small one for code.")
    ] = None,
    port: Annotated[int | None, typer.Option(metavar="N", min=1, max=65535)] = None,
) -> None:
    """Download a model, and serve it on loopback as an OpenAI-compatible endpoint."""
    from cli.output import say
    from core import Home
    from core.llm.local import DEFAULT_MODEL, DEFAULT_PORT, prepare_serving

    port = port or DEFAULT_PORT
    serving = prepare_serving(Home.default(), name or DEFAULT_MODEL, port)
    say(f"Once it has loaded, use: --base-url http://127.0.0.1:{port}/v1 --model {serving.name}")
    say("In Settings, choose “This machine”. Ctrl+C ends it.")
    os.chdir(serving.folder)
    os.execv(serving.command[0], serving.command)
