"""Let uploads in while the worker has room for them, and while they keep arriving."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import Request
from multipart import MultipartError, parse_options_header
from starlette.requests import ClientDisconnect

from bonemark.errors import Busy
from bonemark_server.settings import Settings
from bonemark_server.transport.forms import Form, RawBody, missing_file
from bonemark_server.transport.refusals import Refusal
from bonemark_server.transport.uploads import IN_MEMORY, Spool, Upload

# The workers together hold this many uploads of the largest size, but each holds at least one.
_SPOOLED_UPLOADS = 3
_SLOWEST = 2000  # bytes a second


def _body(request: Request, spool: Spool, max_files: int | None) -> Form | RawBody:
    kind, options = parse_options_header(request.headers.get("content-type", ""))
    field = "files" if max_files else "file"
    if kind == "multipart/form-data":
        return Form(spool, options.get("boundary", ""), field, max_files or 1)
    if max_files:
        raise missing_file(field)
    return RawBody(spool, request.query_params.get("name"))


class Admission:
    """Bounds the requests, and the bytes, that one worker holds. Use it only on the event loop."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._largest = settings, settings.max_upload_mb * 10**6
        self._room = max(1, _SPOOLED_UPLOADS / settings.workers) * self._largest
        self._requests = self._bytes = 0

    def _check_room(self, spool: Spool, length: int) -> None:
        """Refuse the request if it could not now grow to `length` bytes."""
        if length > self._largest:
            raise Refusal(
                413,
                "too_large",
                f"The request is larger than {self._settings.max_upload_mb} MB. "
                "Send fewer files at a time, or crop the photograph to the mark.",
            )
        if length > IN_MEMORY and self._bytes - spool.arrived + length > self._room:
            raise Busy("Other large uploads are under way. Try again shortly.")

    async def _feed(self, request: Request, spool: Spool, body: Form | RawBody) -> None:
        clock = asyncio.get_running_loop().time
        paid_until = clock()
        async with asyncio.timeout_at(paid_until + self._settings.upload_timeout) as limit:
            while (message := await request.receive())["type"] == "http.request":
                if chunk := message.get("body", b""):
                    self._check_room(spool, spool.arrived + len(chunk))
                    self._bytes += len(chunk)
                    spool.arrived += len(chunk)
                    body.feed(chunk)
                if not message.get("more_body"):
                    return
                # Bytes buy time, but none in advance, so a burst cannot pay for a later trickle.
                paid_until = min(clock(), paid_until + len(chunk) / _SLOWEST)
                limit.reschedule(paid_until + self._settings.upload_timeout)
        raise ClientDisconnect

    @contextmanager
    def place(self) -> Iterator[Spool]:
        """Room for one request until the block ends. Raises `Busy` if there is none."""
        if self._requests >= self._settings.max_requests:
            raise Busy("The gateway has all the requests it can hold. Try again shortly.")
        spool = Spool()
        self._requests += 1
        try:
            yield spool
        finally:
            self._requests, self._bytes = self._requests - 1, self._bytes - spool.arrived
            spool.close()

    async def receive(
        self, request: Request, spool: Spool, max_files: int | None = None
    ) -> list[Upload]:
        """Read one photograph, or with `max_files` a batch, into a `place`."""
        # The declared length can spare a hopeless upload, but only what arrives is charged.
        self._check_room(spool, int(request.headers.get("content-length", 0)))
        try:
            await self._feed(request, spool, body := _body(request, spool, max_files))
            return body.finish()
        except MultipartError as error:
            message = f"The multipart form is malformed ({error}). Let your client build it."
            raise Refusal(400, "bad_request", message) from error
        except TimeoutError as error:
            message = f"The upload stalled, or fell below {_SLOWEST} bytes a second."
            raise Refusal(408, "timeout", f"{message} Send it again.") from error
