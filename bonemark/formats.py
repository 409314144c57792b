"""Results as lines of text, written as they come."""

import json
from collections.abc import Callable, Iterable, Iterator

from bonemark.card import Card
from bonemark.progress import printable
from bonemark.result import Failure, Result

Rows = Iterable[Result | Failure]


def jsonl(rows: Rows, _: Card) -> Iterator[str]:
    return (json.dumps(row) for row in rows)


def table(rows: Rows, card: Card) -> Iterator[str]:
    """The file comes last, so that columns line up without waiting for the longest name."""
    width = max(5, *map(len, card.classes))
    columns = {name: max(4, len(name)) for name in card.classes}

    def line(label: str, cells: Iterable[str], status: str, file: str) -> str:
        numbers = "  ".join(c.rjust(w) for c, w in zip(cells, columns.values(), strict=True))
        return printable(f"{label:{width}}  {numbers}  {status:11}  {file}")

    yield line("label", columns, "status", "file")
    reasons: dict[str, str] = {}
    for row in rows:
        if "error" in row:
            message = f"{row['file']}: {row['error']['message']}"
            yield line("-", "-" * len(columns), "error", message)
        else:
            cells = (f"{p:.2f}" for p in row["probabilities"].values())
            yield line(row["label"], cells, row["status"], str(row["file"]))
            reasons |= dict.fromkeys(row["reasons"][:1], row["status"])
    yield printable(f"Model: {card.name} {card.version}")
    yield from (printable(f"{status}: {why}") for why, status in reasons.items())


FORMATS: dict[str, Callable[[Rows, Card], Iterator[str]]] = {"table": table, "jsonl": jsonl}
