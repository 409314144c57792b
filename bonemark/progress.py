"""Progress and remarks, on standard error so that results can be piped."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def printable(text: str) -> str:
    """Users' text with nothing left that a terminal would act on."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def say(message: str) -> None:
    tqdm.write("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def track(items: Iterable[T], doing: str, total: int | None = None, unit: str = "") -> Iterator[T]:
    """A bar, once the work has lasted a second; a log file gets far fewer updates."""
    interval = 0.1 if sys.stderr.isatty() else 5
    return iter(tqdm(items, doing, total, unit=f" {unit}", delay=1, mininterval=interval))
