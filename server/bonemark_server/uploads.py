"""Receive photographs, as a raw body or a multipart form, within the limits."""

import asyncio
import os
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from tempfile import SpooledTemporaryFile
from typing import IO

from fastapi import Request
from multipart import MultipartError, MultipartSegment, PushMultipartParser, parse_options_header

from bonemark.errors import Busy
from bonemark_server.refusals import Refusal
from bonemark_server.settings import Settings

_IN_MEMORY = 1 << 20  # a larger body waits in an unnamed temporary file
_SPOOLED_UPLOADS = 3  # of the largest size, over all workers; but each has room for one
_SLOWEST = 2000  # bytes a second


@dataclass
class Spool:
    file: IO[bytes]
    length: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)


class Upload:
    """A stretch of a request's spool, which is read whole and only when its turn comes."""

    def __init__(self, name: str | None, spool: Spool) -> None:
        self.name, self._spool, self._start, self._length = name, spool, spool.file.tell(), 0

    def append(self, chunk: bytes | bytearray) -> None:
        try:
            self._length += self._spool.file.write(chunk)
        except OSError as error:
            raise Busy(f"The gateway has no room for the upload ({error.strerror}).") from error

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0, /) -> int:
        return offset + self._length * (whence == os.SEEK_END)

    def read(self) -> bytes:
        with self._spool.lock:
            self._spool.file.seek(self._start)
            return self._spool.file.read(self._length)


def _missing(name: str) -> Refusal:
    message = f"Send photographs in the multipart field `{name}`, as in: curl -F {name}=@mark.jpg"
    return Refusal(400, "missing_file", message)


def _too_many(most: int) -> Refusal:
    remedy = "Send several to /v1/classify/batch." if most == 1 else "Send fewer at a time."
    return Refusal(413, "too_many_files", f"This request takes at most {most} file(s). {remedy}")


async def _form(
    chunks: AsyncIterator[bytes], boundary: str, spool: Spool, name: str, most: int
) -> list[Upload]:
    uploads: list[Upload] = []
    wanted = False
    with PushMultipartParser(boundary, max_segment_count=most + 100) as parser:
        async for chunk in chunks:
            for part in parser.parse(chunk):
                if isinstance(part, MultipartSegment):
                    if wanted := part.name == name:
                        uploads.append(Upload(part.filename, spool))
                    elif part.name == "region":
                        raise Refusal(400, "bad_request", "Put the region in the URL: ?region=…")
                    elif part.filename:
                        raise _missing(name)
                    if len(uploads) > most:
                        raise _too_many(most)
                elif part and wanted:
                    uploads[-1].append(part)
    if not uploads:
        raise _missing(name)
    return uploads


class Intake:
    """Bounds the requests, and the bytes, that one worker holds. Lives on the event loop."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._largest = settings, settings.max_upload_mb * 10**6
        self._room = max(1, _SPOOLED_UPLOADS / settings.workers) * self._largest
        self._requests = self._bytes = 0

    def _grow(self, spool: Spool, length: int) -> None:
        if length > self._largest:
            raise Refusal(
                413,
                "too_large",
                f"The request is larger than {self._settings.max_upload_mb} MB. "
                "Send fewer files at a time, or crop the photograph to the mark.",
            )
        more = max(0, length - spool.length)
        if length > _IN_MEMORY and more and self._bytes + more > self._room:
            raise Busy("Other large uploads are under way. Try again shortly.")
        self._bytes, spool.length = self._bytes + more, spool.length + more

    async def _chunks(
        self, request: Request, spool: Spool, limit: asyncio.Timeout
    ) -> AsyncIterator[bytes]:
        clock, received = asyncio.get_running_loop().time, 0
        start = clock()
        async for chunk in request.stream():
            self._grow(spool, received := received + len(chunk))
            if chunk:
                # Neither a stall nor a trickle may keep a place.
                due = min(clock(), start + received / _SLOWEST)
                limit.reschedule(due + self._settings.upload_timeout)
                yield chunk

    async def _read(self, request: Request, spool: Spool, most: int | None) -> list[Upload]:
        self._grow(spool, int(request.headers.get("content-length", 0)))
        kind, options = parse_options_header(request.headers.get("content-type", ""))
        name = "files" if most else "file"
        async with asyncio.timeout(self._settings.upload_timeout) as limit:
            chunks = self._chunks(request, spool, limit)
            if kind == "multipart/form-data":
                return await _form(chunks, options.get("boundary", ""), spool, name, most or 1)
            if most:
                raise _missing(name)
            upload = Upload(request.query_params.get("name"), spool)
            async for chunk in chunks:
                upload.append(chunk)
            return [upload]

    @asynccontextmanager
    async def receive(
        self, request: Request, most: int | None = None
    ) -> AsyncIterator[list[Upload]]:
        """One photograph, or with `most` a batch. They are gone when the block ends."""
        if self._requests >= self._settings.max_requests:
            raise Busy("The gateway has all the requests it can hold. Try again shortly.")
        with SpooledTemporaryFile(_IN_MEMORY) as file:
            spool = Spool(file)
            self._requests += 1
            try:
                try:
                    uploads = await self._read(request, spool, most)
                except MultipartError as error:
                    message = (
                        f"The multipart form is malformed ({error}). Let your client build it."
                    )
                    raise Refusal(400, "bad_request", message) from error
                except TimeoutError as error:
                    message = f"The upload stalled, or fell below {_SLOWEST} bytes a second."
                    raise Refusal(408, "timeout", f"{message} Send it again.") from error
                yield uploads
            finally:
                self._requests, self._bytes = self._requests - 1, self._bytes - spool.length
