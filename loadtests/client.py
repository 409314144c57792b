"""A load generator that is light enough to share two cores with the server."""

import asyncio
import json
import re
import time
from collections.abc import Iterable
from contextlib import closing
from itertools import cycle
from statistics import median
from typing import Any, NamedTuple

_WARM_UP = 1.5  # seconds
_BOUNDARY = "5d1c0e7f9b3a48e2a6c4f08d71b92e35"  # of the kind that requests and httpx send
_PIECE = 1 << 22
_LENGTH = re.compile(rb"content-length: *(\d+)", re.I)


def upload(content: bytes) -> bytes:
    """A whole request, built once."""
    part = f'--{_BOUNDARY}\r\nContent-Disposition: form-data; name="file"; filename="mark.jpg"\r\n'
    body = f"{part}Content-Type: image/jpeg\r\n\r\n".encode() + content
    body += f"\r\n--{_BOUNDARY}--\r\n".encode()
    head = "POST /v1/classify HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: multipart/form-data"
    return f"{head}; boundary={_BOUNDARY}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


class Connection(NamedTuple):
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    @classmethod
    async def to(cls, port: int) -> "Connection":
        return cls(*await asyncio.open_connection("127.0.0.1", port))

    async def ask(self, request: bytes) -> tuple[int, Any]:
        for start in range(0, len(request), _PIECE):  # or a huge one would be copied whole
            self.writer.write(memoryview(request)[start : start + _PIECE])
            await self.writer.drain()
        head = await self.reader.readuntil(b"\r\n\r\n")
        length = _LENGTH.search(head)
        return int(head[9:12]), json.loads(
            await self.reader.readexactly(int(length[1]) if length else 0)
        )


class Speed(NamedTuple):
    rate: float
    median_ms: float


async def saturate(port: int, pictures: Iterable[bytes], connections: int, seconds: float) -> Speed:
    """Each connection sends its next picture when it has the last one's answer."""
    requests = cycle([upload(picture) for picture in pictures])
    waits: list[float] = []
    start = time.perf_counter() + _WARM_UP

    async def keep_asking(index: int) -> None:
        # Connections that all come at once land on one worker, and leave the others idle.
        await asyncio.sleep(_WARM_UP / 2 * index / connections)
        connection = await Connection.to(port)
        with closing(connection.writer):
            while (sent := time.perf_counter()) < start + seconds:
                status, answer = await connection.ask(next(requests))
                if status != 200 or "probabilities" not in str(answer):
                    raise RuntimeError(f"The server answered {status}: {answer}")
                if start < (now := time.perf_counter()) < start + seconds:
                    waits.append(now - sent)

    await asyncio.wait_for(asyncio.gather(*map(keep_asking, range(connections))), seconds + 60)
    return Speed(len(waits) / seconds, 1000 * median(waits))
