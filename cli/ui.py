"""`patchbay ui`: the web app."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

Port = Annotated[int | None, typer.Option(metavar="N", min=1, max=65535, help="Default: the first free one from 8501.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Only print the address.")]


def by_default(context: typer.Context, port: Port = None, no_browser: NoBrowser = False) -> None:
    if context.invoked_subcommand is None:
        ui(port, no_browser)


def ui(
    port: Port = None,
    no_browser: NoBrowser = False,
    address: Annotated[
        str, typer.Option(metavar="IP", help="Beyond loopback, an access token is required.")
    ] = "127.0.0.1",
) -> None:
    """Open the app in a browser."""
    from core import Home
    from core.access import is_loopback
    from core.runs.store import open_store

    open_store(Home.default())  # A home that cannot be used is refused here, in one line.
    # Beside app.py, .streamlit/config.toml holds the rest. A flag also beats Streamlit's environment variables.
    flags = [f"--server.address={address}", "--browser.gatherUsageStats=false"]
    flags += [f"--server.port={port}"] if port else []
    flags += ["--server.headless=true"] if no_browser else []
    # With the token as the guard, any host name will do. Streamlit's greeting would look up the public address.
    flags += [] if is_loopback(address) else ["--server.allowedHosts=*", "--logger.hideWelcomeMessage=true"]
    app = Path(__file__).parents[1] / "app.py"
    os.execv(sys.executable, [sys.executable, "-P", "-m", "streamlit", "run", str(app), *flags])
