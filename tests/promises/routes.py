"""This module describes the app's addresses: each page with its query parameters, and what a shared server answers."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import streamlit as st
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route
from streamlit.runtime.state.query_params import QueryParams
from streamlit.testing.v1 import AppTest

import core
from core import Home
from core.server.access import access_token, class_token
from core.server.policy import Policy, worker_lock
from pages.widgets.common.server import MIDDLEWARE
from tests.promises.in_process import succeed
from tests.support import bench
from tests.support.repos import write_files
from tests.support.trajectories import SOUND, as_mini

APP = Path(core.__file__).parents[1] / "app.py"


def describe_routes(folder):
    # Some pages read their parameters only once there is something to choose from.
    write_files(folder, {"routes.jsonl": bench.jsonl([bench.row(1)]), "trajectory.json": as_mini(SOUND)})
    succeed("bench", "import", folder / "routes.jsonl")
    succeed("trajectories", "import", folder / "trajectory.json")
    with Home.default().lock(worker_lock()):  # The app starts no worker while this lock is held.
        pages = {f"/{page.url_path}": _parameters_read_by(page) for page in _pages()}
    return {"pages": pages, "shared server": _answers_of_shared_server()}


def _pages():
    with mock.patch.object(st, "navigation", wraps=st.navigation) as navigation:
        AppTest.from_file(APP, default_timeout=120).run()
    menu = navigation.call_args.args[0]
    return [page for section in menu.values() for page in section]


def _parameters_read_by(page):
    """Opens a page, and returns the query parameters that it asks for."""
    app = AppTest.from_file(APP, default_timeout=120)
    app._page_hash = page._script_hash  # AppTest has no public way to open a page by its URL.
    with mock.patch.object(QueryParams, "__getitem__", autospec=True, side_effect=QueryParams.__getitem__) as lookup:
        app.run()
    assert not app.exception, app.exception
    return sorted({call.args[1] for call in lookup.call_args_list})


def _answers_of_shared_server():
    server = Starlette(routes=[Route("/{path:path}", lambda request: PlainTextResponse("app"))], middleware=MIDDLEWARE)
    with mock.patch.dict(os.environ):
        Policy(demo=True).enforce()
        token = access_token(Home.default())
        return {
            "/_stcore/health, without a token": _answer(server, "/_stcore/health"),
            "/, without a token": _answer(server, "/"),
            "/?token=WRONG": _answer(server, "/", "token=wrong"),
            "/?token=TOKEN": _answer(server, "/", f"token={token}"),
            "/?token=CLASS_TOKEN": _answer(server, "/", f"token={class_token(Home.default())}"),
            "/tests?run=1&token=TOKEN": _answer(server, "/tests", f"run=1&token={token}"),
            "/tests, with the token's cookie": _answer(server, "/tests", cookie=f"patchbay_token={token}"),
        }


def _answer(server, path, query="", cookie=""):
    """Sends one GET request through ASGI, and returns the status, any redirection, and the name of any cookie set."""
    headers = [(b"host", b"localhost"), (b"cookie", cookie.encode())]
    scope = {"type": "http", "method": "GET", "path": path, "query_string": query.encode(), "headers": headers}
    messages = []

    async def receive():
        return {"type": "http.request"}

    async def send(message):
        messages.append(message)

    with ThreadPoolExecutor(1) as pool:  # After a browser test, Playwright's event loop runs in this thread.
        pool.submit(asyncio.run, server(scope, receive, send)).result()
    response_headers = {name.decode(): value.decode() for name, value in messages[0]["headers"]}
    facts = [f"status {messages[0]['status']}"]
    if "location" in response_headers:
        facts.append(f"redirects to {response_headers['location']}")
    if "set-cookie" in response_headers:
        facts.append(f"sets {response_headers['set-cookie'].partition('=')[0]}")
    return facts


def route_breaks(released, today):
    """Returns a sentence for each address that is gone, and for each parameter or answer that an address has lost."""
    breaks = []
    for section, addresses in released.items():
        for address, facts in addresses.items():
            if address in today[section]:
                breaks += [f"{address} has lost: {fact}." for fact in facts if fact not in today[section][address]]
            else:
                breaks.append(f"{address} is gone.")
    return breaks
