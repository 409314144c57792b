"""A request's id, its log line and the Prometheus metrics."""

import os
import re
import time
from collections.abc import Iterable

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bonemark import Failure, Result
from bonemark_server import logs

_REQUESTS = Counter("bonemark_requests", "Requests answered", ["route", "status"])
_SECONDS = Histogram("bonemark_request_seconds", "From first byte to last", ["route"])
_MARKS = Counter("bonemark_marks", "Photographs classified", ["label", "status"])
_USABLE_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)


def count_marks(rows: Iterable[Result | Failure]) -> None:
    for row in rows:
        _MARKS.labels(*(("", "error") if "error" in row else (row["label"], row["status"]))).inc()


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
        given, start, status = (
            Headers(scope=scope).get("x-request-id", ""),
            time.perf_counter(),
            500,
        )
        name = given if _USABLE_ID.fullmatch(given) else os.urandom(8).hex()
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
            route, seconds = (
                getattr(scope.get("route"), "path", "other"),
                time.perf_counter() - start,
            )
            _REQUESTS.labels(route, status).inc()
            _SECONDS.labels(route).observe(seconds)
            logs.log("info", "request", route=route, status=status, ms=round(1000 * seconds, 1))
