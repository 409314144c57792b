"""Give each request an id, a line in the log and a count in the metrics."""

import random
import re
import time

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bonemark_server.transport import logs
from bonemark_server.transport.metrics import Metrics

_USABLE_ID = re.compile(rb"[\w.-]{1,64}")


class RequestObserver:
    """The outermost middleware, so that it also sees the requests that are refused."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start, status = time.perf_counter(), 500
        given = dict(scope["headers"]).get(b"x-request-id", b"")
        name = given.decode() if _USABLE_ID.fullmatch(given) else f"{random.getrandbits(64):016x}"
        logs.request_id.set(name)

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                added = [(b"x-request-id", name.encode()), (b"x-content-type-options", b"nosniff")]
                message["headers"] = [*message["headers"], *added]
            await send(message)

        try:
            return await self._app(scope, receive, send_with_id)
        finally:
            # The route, not the path: a caller's text stays out of the labels and the log.
            route = getattr(scope.get("route"), "path", "other")
            seconds = time.perf_counter() - start
            self._metrics.count_request(route, status, seconds)
            code, ms = scope.get("refusal"), round(1000 * seconds, 1)
            # An open page asks for news every second, which would bury all else in the log.
            if status >= 400 or scope["method"] != "GET" or not route.startswith("/workbench/"):
                logs.log("info", "request", route=route, status=status, code=code, ms=ms)
