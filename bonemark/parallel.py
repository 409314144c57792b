"""Work through a stream on every core, in order and in flat memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, count, islice, repeat, takewhile
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def _cores() -> int:
    """Those that this process may use, which in a container are fewer than the machine has."""
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    try:
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
    except (OSError, ValueError):  # no such limit
        return cores
    return min(cores, -(-quota // period))


CORES = _cores()
_GROWN_AFTER = 32  # handfuls for each thread


def ordered_map(work: Callable[[T], R], items: Iterable[T], threads: int = CORES) -> Iterator[R]:
    """Like `map`, on threads: Pillow, hashlib and ONNX Runtime all release the interpreter."""
    pending: deque[Future[R]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 4 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _in_lists(items: Iterable[T], sizes: Iterable[int]) -> Iterator[list[T]]:
    stream = iter(items)
    return takewhile(bool, (list(islice(stream, size)) for size in sizes))


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Lists of `size` items, and a last one of the rest."""
    return _in_lists(items, repeat(size))


def in_handfuls(
    work: Callable[[list[T]], Iterable[R]], items: Iterable[T], most: int, threads: int = CORES
) -> Iterator[R]:
    """`ordered_map` for work that is cheaper on a list of up to `most` items than on each alone.

    The lists start short, so that a short stream uses every thread, and then they grow.
    """
    sizes = (min(most, 1 + most * number // (_GROWN_AFTER * threads)) for number in count())
    return chain.from_iterable(ordered_map(work, _in_lists(items, sizes), threads))
