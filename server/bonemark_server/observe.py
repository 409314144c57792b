"""A request's id, its log line and the Prometheus metrics."""

import os
import random
import re
import time
from collections.abc import Iterable
from functools import cache

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bonemark import Failure, Result
from bonemark_server import logs

_REQUESTS = cache(Counter("bonemark_requests", "Requests answered", ["route", "status"]).labels)
_SECONDS = cache(Histogram("bonemark_request_seconds", "From first byte to last", ["route"]).labels)
_MARKS = cache(Counter("bonemark_marks", "Photographs classified", ["label", "status"]).labels)
_USABLE_ID = re.compile(rb"[\w.-]{1,64}")


def count_marks(rows: Iterable[Result | Failure]) -> None:
    for row in rows:
        _MARKS(*(("", "error") if "error" in row else (row["label"], row["status"]))).inc()


def metrics() -> bytes:
    """Summed over all workers, past and present."""
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return generate_latest(REGISTRY)
    MultiProcessCollector(registry := CollectorRegistry())  # type: ignore[no-untyped-call]
    return generate_latest(registry)


class Observe:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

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
            _REQUESTS(route, status).inc()
            _SECONDS(route).observe(seconds)
            code, ms = scope.get("refusal"), round(1000 * seconds, 1)
            logs.log("info", "request", route=route, status=status, code=code, ms=ms)
