"""`patchbay ui`: the web app."""

import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

Port = Annotated[int | None, typer.Option(metavar="N", min=1, max=65535, help="Default: the first free one from 8501.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Only print the address.")]


def _allowing(metavar: str, what: str) -> Any:
    return typer.Option(metavar=metavar, help=f"On a shared server: {what}. Repeatable.")


def by_default(context: typer.Context, port: Port = None, no_browser: NoBrowser = False) -> None:
    if context.invoked_subcommand is None:
        ui(port, no_browser)
    elif port or no_browser:
        raise typer.BadParameter("Give --port and --no-browser after the command ui.")


def ui(
    port: Port = None,
    no_browser: NoBrowser = False,
    address: Annotated[str, typer.Option(metavar="IP", help="Beyond loopback, the server is shared.")] = "127.0.0.1",
    shared: Annotated[
        bool, typer.Option("--shared", help="Require a sign-in on loopback too, as behind a proxy.")
    ] = False,
    demo: Annotated[bool, typer.Option("--demo", help="Give each student the examples, and nothing else.")] = False,
    oidc: Annotated[Path | None, typer.Option(metavar="FILE", help="Streamlit's secrets, with [auth].")] = None,
    allow_user: Annotated[
        list[str] | None, _allowing("EMAIL", "who may sign in through OIDC, such as *@uni.example")
    ] = None,
    allow_folder: Annotated[list[Path] | None, _allowing("PATH", "a folder that users may open")] = None,
    allow_git_host: Annotated[
        list[str] | None, _allowing("HOST", "where repositories and issues may come from")
    ] = None,
    allow_endpoint: Annotated[list[str] | None, _allowing("URL", "a model endpoint beside OPENAI_BASE_URL")] = None,
    allow_python: Annotated[list[Path] | None, _allowing("PATH", "an interpreter for the tests")] = None,
    allow_image: Annotated[list[str] | None, _allowing("PREFIX", "how the names of Docker images may start")] = None,
) -> None:
    """Open the app in a browser."""
    from core import Home
    from core.doctor import check_home
    from core.llm import ModelSettings
    from core.runs.settings import changed
    from core.server.access import is_loopback
    from core.server.policy import Policy, serving

    check_home(Home.default())  # A home that cannot be used is refused here, in one line.
    rules = Policy(
        folders=tuple(str(path.expanduser().resolve()) for path in allow_folder or ()),
        git_hosts=tuple(host.lower().rpartition("://")[2].strip("/ ") for host in allow_git_host or ()),
        endpoints=tuple(changed(ModelSettings(), base_url=url).base_url for url in allow_endpoint or ()),
        interpreters=tuple(str(path.expanduser().absolute()) for path in allow_python or ()),
        images=tuple(allow_image or ()),
        oidc_users=tuple(allow_user or ()),
        demo=demo,
    )
    # Beside app.py, .streamlit/config.toml holds the rest. A flag also beats Streamlit's environment variables.
    flags = [f"--server.address={address}", "--browser.gatherUsageStats=false"]
    flags += [f"--server.port={port}"] if port else []
    flags += ["--server.headless=true"] if no_browser else []
    if oidc or allow_user:
        flags += [f"--secrets.files={_checked_secrets(oidc, bool(allow_user))}"]
    if shared or rules != Policy() or not is_loopback(address):
        rules.enforce()
        with serving(Home.default()):  # So that a second one is refused here, in one line.
            pass
        # With the sign-in as the guard, any host name will do. Streamlit's greeting would look up the public address.
        flags += ["--server.allowedHosts=*", "--logger.hideWelcomeMessage=true", "--server.headless=true"]
    app = Path(__file__).parents[1] / "app.py"
    os.execv(sys.executable, [sys.executable, "-P", "-m", "streamlit", "run", str(app), *flags])


def _checked_secrets(file: Path | None, has_users: bool) -> Path:
    import tomllib
    from importlib.util import find_spec

    from cli.options import read_file
    from core import InputError

    if file is None or not has_users:
        raise InputError("OIDC needs both --oidc FILE and --allow-user, since a provider may vouch for anyone.")
    if not find_spec("authlib"):
        raise InputError("OIDC needs Authlib. Install Patchbay with its extra “oidc”.")
    try:
        auth = tomllib.loads(read_file(file, "secrets file").decode()).get("auth", {})
    except ValueError as error:
        raise InputError(f"{file} is not valid TOML: {error}.") from error
    needed = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
    if (missing := [key for key in needed if key not in auth]) or file.suffix != ".toml":
        raise InputError(f"{file} must be a .toml file whose [auth] has {', '.join(missing or needed)}.")
    return file.expanduser().resolve()
