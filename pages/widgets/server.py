"""Guards on every HTTP response of the app."""

from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Should foreign text ever be rendered as an image after all, the browser still fetches nothing.
_POLICY = "img-src 'self' data: blob:; media-src 'self'; object-src 'none'; frame-ancestors 'none'"


class ContentPolicy:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("Content-Security-Policy", _POLICY)
            await send(message)

        await self._app(scope, receive, with_policy)


MIDDLEWARE = [Middleware(ContentPolicy)]
