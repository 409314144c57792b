"""A labelled set before any picture is read."""

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Entry:
    name: str
    label: str
    source: Path | Callable[[], bytes]
    """A photograph's file, or what draws a simulated mark."""
    specimen: str | None = None


@dataclass(frozen=True)
class Listing:
    name: str
    entries: list[Entry]
    credit: str | None = None


def one_spelling(words: Iterable[str]) -> list[str]:
    """`Cut`, `cut ` and `CUT.` are one word, spelt as it first was."""
    first: dict[str, str] = {}
    spaced = (" ".join(unicodedata.normalize("NFKC", word).split()) for word in words)
    tidy = ("".join(filter(str.isprintable, word)) for word in spaced)
    return [first.setdefault(word.casefold().rstrip("."), word) for word in tidy]
