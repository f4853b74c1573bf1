"""Guards on every request to the app, before Streamlit sees it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from pathlib import Path
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from core import Home
from core.server.access import access_token, class_token, is_loopback, person_with, same, student_token
from core.server.policy import Policy, policy, serving
from core.worker.process import ensure_worker

COOKIE = "patchbay_token"
_SIGN_IN = Path(__file__).parents[1] / "views" / "sign_in.html"
_REFUSED: Message = {"type": "websocket.close", "code": 1008}
# Should foreign text ever be rendered as an image after all, the browser still fetches nothing.
_POLICY = "img-src 'self' data: blob:; media-src 'self'; object-src 'none'; frame-ancestors 'none'"


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    """Jobs that a killed server left behind go on at once, without waiting for a visitor."""
    home = Home.default()
    if not policy() and not is_loopback(st.get_option("server.address")):
        Policy().enforce()  # It was started by `streamlit run`.
    with serving(home) if (rules := policy()) else nullcontext():
        ensure_worker(home)
        if rules:
            address = f"http://{_host(st.get_option('server.address'))}:{st.get_option('server.port')}/?token="
            print(f"\n  This server is shared. The operator's link:\n  {address}{access_token(home)}")
            print(f"  The link for the class:\n  {address}{class_token(home)}" * rules.demo, flush=True)
        yield


def _host(listening: str | None) -> str:
    if not listening or listening in ("0.0.0.0", "::") or is_loopback(listening):
        return "localhost"
    return f"[{listening}]" if ":" in listening else listening


class TokenGate:
    """A browser shows its token once in the URL, and from then on in a cookie. With OIDC, the pages ask instead."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        rules, home = policy(), Home.default()
        if rules is None or scope["type"] == "lifespan" or scope["path"] == "/_stcore/health":
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        kept = request.cookies.get(COOKIE, "")
        if scope["type"] == "http" and (token := _offered(home, rules, request.query_params.get("token", ""), kept)):
            return await _remembering(request, token)(scope, receive, send)

        async def while_admitted() -> Message:
            """A token that is withdrawn also ends the sessions that are open."""
            message = await receive()
            return message if person_with(home, rules, kept) else {"type": "websocket.disconnect", "code": 1008}

        if person_with(home, rules, kept):
            return await self._app(scope, while_admitted if scope["type"] == "websocket" else receive, send)
        if rules.oidc_users:
            return await self._app(scope, receive, send)
        if scope["type"] == "websocket":
            return await send(_REFUSED)
        return await HTMLResponse(_SIGN_IN.read_bytes(), 401)(scope, receive, send)


def _offered(home: Home, rules: Policy, given: str, kept: str) -> str | None:
    """Whoever opens the class's link again stays who they were."""
    if given and rules.demo and same(given, class_token(home)):
        return kept if person_with(home, rules, kept) else student_token(home)
    return given if given and person_with(home, rules, given) else None


def _remembering(request: HTTPConnection, token: str) -> Response:
    url = request.url.remove_query_params("token")
    response = RedirectResponse("/" + url.path.lstrip("/\\") + f"?{url.query}" * bool(url.query))
    secure = "https" in (url.scheme, request.headers.get("x-forwarded-proto"))
    response.set_cookie(COOKIE, token, httponly=True, secure=secure, samesite="lax", max_age=30 * 86400)
    return response


class SameOrigin:
    """To judge another site's WebSocket, Streamlit would ask an outside service for this machine's address."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = HTTPConnection(scope).headers if scope["type"] == "websocket" else {}
        if "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host"):
            return await send(_REFUSED)
        return await self._app(scope, receive, send)


class ContentPolicy:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("Content-Security-Policy", _POLICY)
            await send(message)

        await self._app(scope, receive, with_policy)


MIDDLEWARE = [Middleware(SameOrigin), Middleware(TokenGate), Middleware(ContentPolicy)]
