"""Limits on a connection outside a request, where Uvicorn sets none."""

import asyncio
from functools import cache

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from bonemark_server.settings import Settings

_LONGEST_HEAD = 1 << 16


@cache
def _patience() -> float:
    return Settings().upload_timeout


class Connection(HttpToolsProtocol):
    """Ends if the client is silent, trickles or floods its headers, or never reads its answer."""

    _head: int | None = None  # bytes so far, while headers are arriving

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._look(None)

    def connection_lost(self, exc: Exception | None) -> None:
        self._next_look.cancel()
        super().connection_lost(exc)

    def _look(self, before: object) -> None:
        # While the gateway has the request, its own limits apply.
        ours = self.cycle and not self.cycle.response_complete and not self.flow.write_paused
        now = None if ours else (self.cycle, self.transport.get_write_buffer_size())
        if now and now == before:
            self.transport.abort()
        else:
            self._next_look = self.loop.call_later(_patience(), self._look, now)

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
