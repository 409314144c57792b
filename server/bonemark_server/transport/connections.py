"""Uvicorn's connection, with limits before and after a request."""

import asyncio
from functools import cache

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from bonemark_server.settings import Settings

_LONGEST_HEAD = 1 << 16


@cache
def _timeout() -> float:
    return Settings().upload_timeout


class Connection(HttpToolsProtocol):
    """Drops a client that is silent, sends slow or endless headers, or never reads its answer."""

    _head: int | None = None  # bytes so far, while headers are arriving

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._check_progress(None)

    def connection_lost(self, exc: Exception | None) -> None:
        self._next_check.cancel()
        super().connection_lost(exc)

    def _check_progress(self, before: object) -> None:
        # While a route has the request, the limits on uploads apply instead.
        in_route = self.cycle and not self.cycle.response_complete and not self.flow.write_paused
        now = None if in_route else (self.cycle, self.transport.get_write_buffer_size())
        if now and now == before:  # no new request, and nothing more of the answer was read
            self.transport.abort()
        else:
            self._next_check = self.loop.call_later(_timeout(), self._check_progress, now)

    def on_message_begin(self) -> None:
        self._head = 0
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._head = None
        super().on_headers_complete()

    def data_received(self, data: bytes) -> None:
        if self._head is not None:
            self._head += len(data)
        super().data_received(data)
        if (self._head or 0) > _LONGEST_HEAD:
            self.send_400_response("The request's headers are too long.")
