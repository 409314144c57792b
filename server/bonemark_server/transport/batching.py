"""Score together the single photographs that arrive at about the same time."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from bonemark import Classifier, Result
from bonemark.marks.classifier import Mark
from bonemark.photograph import Region
from bonemark_server.transport import budget
from bonemark_server.transport.uploads import Upload

_BATCH = 8
_SLOW = 0.025  # seconds, after which a step no longer keeps other threads from starting


class MicroBatcher:
    """Decodes uploads on several threads, and runs the network on up to eight at once.

    No request waits for a batch to fill: a thread with nothing to decode scores what is ready.
    Only `at_once` threads run, since more would take turns on a core. The others step in while
    one is held up by a slow photograph.
    """

    def __init__(self, classifier: Classifier, threads: int, at_once: int) -> None:
        self._classifier, self._changed = classifier, threading.Condition()
        self._unread: deque[tuple[Future[Result], Callable[[], Mark]]] = deque()
        self._unscored: list[tuple[Future[Result], Mark]] = []
        self._at_once = at_once
        self._began: dict[int, float] = {}  # when each working thread began its step
        for _ in range(threads):
            threading.Thread(target=self._serve, name="batching", daemon=True).start()

    def submit(
        self, upload: Upload, region: Region | None, scale: float | None = None
    ) -> Future[Result]:
        """Queue an upload for classifying. If the future is cancelled in time, it is not read."""
        answer: Future[Result] = Future()
        read = budget.with_deadline(
            lambda: self._classifier.read(upload, region, scale)._replace(file=upload.name)
        )
        with self._changed:
            if not self._unread or self._has_room():
                self._changed.notify()
            self._unread.append((answer, read))
        return answer

    def _serve(self) -> None:
        while True:
            self._next_step()()

    def _has_room(self) -> bool:
        recently = time.monotonic() - _SLOW
        return sum(began > recently for began in self._began.values()) < self._at_once

    def _may_start(self) -> bool:
        return bool(self._unread or self._unscored) and self._has_room()

    def _next_step(self) -> Callable[[], None]:
        with self._changed:
            self._began.pop(thread := threading.get_ident(), None)
            if not self._may_start():
                while not self._may_start():
                    self._changed.wait(_SLOW if self._unread or self._unscored else None)
                if len(self._unread) > 1:
                    self._changed.notify()  # another takes over watching for a slow step
            self._began[thread] = time.monotonic()
            if self._unread and len(self._unscored) < _BATCH:
                return partial(self._read, *self._unread.popleft())
            batch, self._unscored = self._unscored, []
            return partial(self._score, batch)

    def _read(self, answer: Future[Result], read: Callable[[], Mark]) -> None:
        if not answer.set_running_or_notify_cancel():
            return
        try:
            mark = read()
        except BaseException as error:  # a panic in a decoder must not end the thread
            answer.set_exception(error)
        else:
            with self._changed:
                self._unscored.append((answer, mark))

    def _score(self, batch: list[tuple[Future[Result], Mark]]) -> None:
        try:
            results = self._classifier.score([mark for _, mark in batch])
        except Exception as error:
            for answer, _ in batch:
                answer.set_exception(error)
        else:
            for (answer, _), result in zip(batch, results, strict=True):
                answer.set_result(result)
