"""Bounds on the memory that large photographs take at once, over all threads."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from bonemark.errors import Busy

# A gateway answers "busy" where a batch job waits its turn.
may_wait = ContextVar("may_wait", default=True)


class Budget:
    def __init__(self, total: int, free_below: int) -> None:
        self._total, self._free_below, self._used = total, free_below, 0
        self._changed = threading.Condition()

    @contextmanager
    def reserve(self, amount: int) -> Iterator[None]:
        """Small amounts are bounded by the number of threads; one above the total goes alone."""
        if amount < self._free_below:
            yield
            return
        with self._changed:
            while self._used and self._used + amount > self._total:
                if not may_wait.get():
                    raise Busy("Other very large photographs are being read. Try again shortly.")
                self._changed.wait()
            self._used += amount
        try:
            yield
        finally:
            with self._changed:
                self._used -= amount
                self._changed.notify_all()
