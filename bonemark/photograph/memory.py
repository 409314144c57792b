"""How photographs ask for memory, so that several very large ones are not decoded at once."""

import threading
from contextlib import AbstractContextManager, nullcontext
from typing import Protocol

from PIL import Image

# Below these, the number of threads bounds the memory well enough.
LARGE_BYTES = 40_000_000
LARGE_PIXELS = 13_000_000

# Once glibc has freed a block this large, it stops giving memory back after every photograph.
# It heeds no block of 32 MiB or more.
bytes(31 << 20)
# A very large picture must go back at once, so Pillow may not build it from blocks that small.
Image.core.set_block_size(64 << 20)  # type: ignore[attr-defined]


class MemoryBudget(Protocol):
    """Each call waits for room, or raises, and holds that room until its block ends."""

    def for_file(self, length: int) -> AbstractContextManager[object]:
        """Room for a file of `length` bytes."""

    def for_decoding(self, pixels: int) -> AbstractContextManager[object]:
        """Room to decode that many pixels. It is asked for after the file's, never before."""


class _OneLargeAtATime:
    def __init__(self) -> None:
        self._file, self._decoding = threading.RLock(), threading.RLock()

    def for_file(self, length: int) -> AbstractContextManager[object]:
        # Up to a few hundred megabytes may be read while another file is decoded.
        return self._file if length >= 2 * LARGE_BYTES else nullcontext()

    def for_decoding(self, pixels: int) -> AbstractContextManager[object]:
        # Ordinary cameras give up to about 25 megapixels, and should still use every core.
        return self._decoding if pixels >= 2 * LARGE_PIXELS else nullcontext()


ONE_LARGE_AT_A_TIME: MemoryBudget = _OneLargeAtATime()
