"""Bounds on the memory that large photographs take at once, over all threads and workers.

A budget is a row of file locks, so a worker that dies gives its shares back.
"""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from bonemark.errors import Busy
from bonemark.photograph import MAX_PIXELS
from bonemark.photograph.memory import LARGE_BYTES, LARGE_PIXELS, ONE_LARGE_AT_A_TIME
from bonemark_server.transport import logs

T = TypeVar("T")

_SHARES = 20
_MOMENT = 0.02  # seconds

_give_up_at = ContextVar("give_up_at", default=math.inf)


def with_deadline(work: Callable[[], T], seconds: float = 1) -> Callable[[], T]:
    """Wrap `work` so that it raises `Busy` if it still waits for memory `seconds` from now.

    Work that is not wrapped waits for as long as it takes.
    """
    context = copy_context()
    context.run(_give_up_at.set, time.monotonic() + seconds)
    return partial(context.run, work)


@dataclass(frozen=True)
class Budget:
    """A `total` of bytes or pixels, handed out in twentieths that are each one lock."""

    folder: Path
    name: str
    total: int

    @contextmanager
    def reserve(self, amount: int) -> Iterator[None]:
        """Hold `amount` during the block. More than the total takes every share, and runs alone."""
        with ExitStack() as held:
            self._take(min(_SHARES, -(-amount * _SHARES // self.total)), held)
            yield

    def _take(self, count: int, held: ExitStack) -> None:
        from filelock import FileLock, Timeout  # slow to import, and seldom needed

        self.folder.mkdir(0o700, parents=True, exist_ok=True)  # a cleaner may have deleted it
        turn, *shares = (FileLock(self.folder / f"{self.name}-{n}") for n in range(1 + _SHARES))
        patience = max(_give_up_at.get() - time.monotonic(), 5 * _MOMENT)
        # Only one caller collects shares at a time, or two could wait for each other's.
        with suppress(Timeout), turn.acquire(patience, _MOMENT):
            while True:
                for share in (share for share in shares if not share.is_locked):
                    with suppress(Timeout):
                        held.enter_context(share.acquire(blocking=False))
                        if not (count := count - 1):
                            return
                if time.monotonic() > _give_up_at.get():
                    break
                time.sleep(_MOMENT)
        raise Busy("Other very large photographs are being read. Try again shortly.")


@contextmanager
def _shared_or_own(
    shared: AbstractContextManager[object], own: AbstractContextManager[object]
) -> Iterator[None]:
    with ExitStack() as held:
        try:
            held.enter_context(shared)
        except OSError as error:
            logs.log("warning", "memory is bounded for each worker alone", cause=error.strerror)
            held.enter_context(own)
        yield


class SharedBudget:
    """The `MemoryBudget` of all the workers that keep their locks in `folder`.

    While the locks cannot be made, each worker reads one large photograph at a time instead.
    """

    def __init__(self, folder: Path) -> None:
        self._bytes = Budget(folder, "bytes", 400_000_000)
        self._pixels = Budget(folder, "pixels", MAX_PIXELS)

    def for_file(self, length: int) -> AbstractContextManager[object]:
        """Room for a file of `length` bytes."""
        if length < LARGE_BYTES:
            return nullcontext()
        return _shared_or_own(self._bytes.reserve(length), ONE_LARGE_AT_A_TIME.for_file(length))

    def for_decoding(self, pixels: int) -> AbstractContextManager[object]:
        """Room to decode that many pixels."""
        if pixels < LARGE_PIXELS:
            return nullcontext()
        own = ONE_LARGE_AT_A_TIME.for_decoding(pixels)
        return _shared_or_own(self._pixels.reserve(pixels), own)
