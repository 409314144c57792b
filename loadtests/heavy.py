"""Thirty-two simultaneous uploads at the pixel limit, under a 2 GB cap (Linux)."""

import asyncio
import io
import re
from collections import Counter
from pathlib import Path

import psutil
from PIL import Image

from bonemark.photograph import MAX_PIXELS
from loadtests.client import Connection, upload
from loadtests.servers import GATEWAY, running

_SIZE = 12_000, MAX_PIXELS // 12_000
_CAPPED = ["prlimit", f"--data={2 * 10**9}", *GATEWAY]


def _saved(mode: str, kind: str, **options: object) -> bytes:
    picture = Image.linear_gradient("L").convert(mode).resize(_SIZE, Image.Resampling.NEAREST)
    picture.save(file := io.BytesIO(), kind, compress_level=1, **options)
    return file.getvalue()


def _liar() -> bytes:
    """A small BMP whose header claims 50,000 pixels a side."""
    Image.new("L", (64, 64)).save(file := io.BytesIO(), "BMP")
    return file.getvalue()[:18] + 2 * (50_000).to_bytes(4, "little") + file.getvalue()[26:]


async def _at_once(port: int, request: bytes) -> Counter[int]:
    connections = [await Connection.to(port) for _ in range(32)]
    answers = await asyncio.gather(*(connection.ask(request) for connection in connections))
    return Counter(status for status, _ in answers)


def main() -> None:
    pictures = {
        "JPEG": lambda: _saved("RGB", "JPEG"),
        "progressive JPEG": lambda: _saved("RGB", "JPEG", progressive=True),
        "RGBA PNG": lambda: _saved("RGBA", "PNG"),
        "16-bit TIFF": lambda: _saved("I;16", "TIFF", compression="tiff_lzw"),
        "a lying header": _liar,
    }
    for name, make in pictures.items():
        with running(_CAPPED) as server:
            statuses = asyncio.run(asyncio.wait_for(_at_once(server.port, upload(make())), 300))
            texts = (
                Path(f"/proc/{p.pid}/status").read_text()
                for p in psutil.Process(server.pid).children()
            )
            peak = max(int(kb) for text in texts for kb in re.findall(r"VmHWM:\s*(\d+)", text))
        print(f"{name}: {dict(statuses)}, peak {peak / 1e3:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
