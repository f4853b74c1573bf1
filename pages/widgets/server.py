"""Guards on every request to the app, before Streamlit sees it."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from core import Home
from core.access import access_token, is_loopback
from core.worker import ensure_worker

COOKIE = "patchbay_token"
# Should foreign text ever be rendered as an image after all, the browser still fetches nothing.
_POLICY = "img-src 'self' data: blob:; media-src 'self'; object-src 'none'; frame-ancestors 'none'"


def _required_token() -> str | None:
    return None if is_loopback(st.get_option("server.address")) else access_token(Home.default())


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    """Jobs that a killed server left behind go on at once, without waiting for a visitor."""
    ensure_worker(Home.default())
    if token := _required_token():
        address = f"http://localhost:{st.get_option('server.port')}/?token={token}"
        print(f"\n  Patchbay listens beyond this machine, so it needs its access token. Open\n  {address}", flush=True)
    yield


class TokenGate:
    """Beyond loopback, a browser shows the token once in the URL, and from then on in a cookie."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        guarded = scope["type"] != "lifespan" and scope["path"] != "/_stcore/health"
        token = _required_token() if guarded else None
        if token is None:
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        if scope["type"] == "http" and _matches(request.query_params.get("token"), token):
            response = RedirectResponse(request.url.remove_query_params("token"))
            response.set_cookie(COOKIE, token, httponly=True, samesite="lax", max_age=30 * 86400)
            return await response(scope, receive, send)
        if _matches(request.cookies.get(COOKIE), token):
            return await self._app(scope, receive, send)
        if scope["type"] == "websocket":
            return await send({"type": "websocket.close", "code": 1008})
        refusal = PlainTextResponse("Open the link with the access token, which Patchbay printed at its start.", 401)
        return await refusal(scope, receive, send)


def _matches(given: str | None, token: str) -> bool:
    return secrets.compare_digest((given or "").encode(), token.encode())


class ContentPolicy:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("Content-Security-Policy", _POLICY)
            await send(message)

        await self._app(scope, receive, with_policy)


MIDDLEWARE = [Middleware(TokenGate), Middleware(ContentPolicy)]
