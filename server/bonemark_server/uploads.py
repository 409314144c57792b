"""Receive photographs, as a raw body or a multipart form, within the limits."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import IO

from fastapi import Request
from multipart import MultipartError, MultipartSegment, PushMultipartParser, parse_options_header

from bonemark_server.refusals import Refusal
from bonemark_server.settings import Settings

_IN_MEMORY = 2 << 20  # a larger body waits in an unnamed temporary file


@dataclass
class Upload:
    """A stretch of the request's spool."""

    name: str | None
    spool: IO[bytes]
    start: int
    length: int = 0

    def append(self, chunk: bytes | bytearray) -> None:
        self.length += self.spool.write(chunk)

    def read(self) -> bytes:
        self.spool.seek(self.start)
        return self.spool.read(self.length)


async def _chunks(request: Request, settings: Settings) -> AsyncIterator[bytes]:
    def check(length: int) -> None:
        if length > settings.max_upload_mb * 10**6:
            raise Refusal(
                413,
                "too_large",
                f"The request is larger than {settings.max_upload_mb} MB. "
                "Send fewer files at a time, or crop the photograph to the mark.",
            )

    check(int(request.headers.get("content-length", 0)))
    received = 0
    async for chunk in request.stream():
        check(received := received + len(chunk))
        if chunk:
            yield chunk


async def _form(
    chunks: AsyncIterator[bytes], boundary: str, spool: IO[bytes], field: str, most: int
) -> list[Upload]:
    uploads: list[Upload] = []
    wanted = False
    with PushMultipartParser(boundary, max_segment_count=most + 100) as parser:
        async for chunk in chunks:
            for part in parser.parse(chunk):
                if isinstance(part, MultipartSegment):
                    if wanted := part.name == field:
                        uploads.append(Upload(part.filename, spool, spool.tell()))
                    elif part.filename:
                        raise _missing(field)
                    if len(uploads) > most:
                        raise _too_many(most)
                elif part and wanted:
                    uploads[-1].append(part)
    if not uploads:
        raise _missing(field)
    return uploads


def _missing(field: str) -> Refusal:
    return Refusal(
        400,
        "missing_file",
        f"Send photographs in the multipart field `{field}`, as in: curl -F {field}=@mark.jpg",
    )


def _too_many(most: int) -> Refusal:
    remedy = "Send several to /v1/classify/batch." if most == 1 else "Split the batch."
    return Refusal(413, "too_many_files", f"This request takes at most {most} file(s). {remedy}")


@asynccontextmanager
async def receive(
    request: Request, settings: Settings, *, batch: bool = False
) -> AsyncIterator[list[Upload]]:
    """The request's photographs, which are gone when the block ends."""
    field, most = ("files", settings.max_files) if batch else ("file", 1)
    kind, options = parse_options_header(request.headers.get("content-type", ""))
    chunks = _chunks(request, settings)
    with SpooledTemporaryFile(_IN_MEMORY) as spool:
        if kind == "multipart/form-data":
            try:
                uploads = await _form(chunks, options.get("boundary", ""), spool, field, most)
            except MultipartError as error:
                message = f"The multipart form is malformed ({error}). Let your client build it."
                raise Refusal(400, "bad_request", message) from error
        elif batch:
            raise _missing(field)
        else:
            uploads = [Upload(request.query_params.get("name"), spool, 0)]
            async for chunk in chunks:
                uploads[0].append(chunk)
        yield uploads
