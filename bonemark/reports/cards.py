"""Models described in words, for the terminal."""

from collections.abc import Iterator
from pathlib import Path

from bonemark.errors import BundleError
from bonemark.model.bundle import Bundle
from bonemark.model.card import Card, Scores
from bonemark.model.references import References
from bonemark.tables.text import counted


def _row(folder: Path) -> list[str]:
    try:
        card = Bundle.load(folder).card
    except BundleError:
        return [folder.name, "(damaged)", "", ""]
    accuracy = "untested"
    if scores := card.scores:
        accuracy = f"{scores.accuracy:.2f} {'across' if scores.across_setups else 'within'} setups"
    provisional = ", provisional" if card.untested_classes else ""
    return [card.version, card.name, accuracy + provisional, ", ".join(card.classes)]


def listing(folders: list[Path], default: Path) -> str:
    """A table with a row for the model in each folder, and a star beside the default."""
    rows = [[" ", "version", "name", "accuracy", "classes"]]
    rows += [["*" if folder == default else " ", *_row(folder)] for folder in folders]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def sentence(scores: Scores) -> str:
    """The main scores, and how they were measured."""
    low, high = scores.intervals["accuracy"]
    return (
        f"Accuracy {scores.accuracy:.2f} ({low:.2f}–{high:.2f}), macro F1 {scores.macro_f1:.2f} on "
        f"{scores.photographs} photographs of {scores.specimens} specimens ({scores.method})."
    )


def findings(card: Card) -> Iterator[str]:
    """How well a model did, and what to beware of, a sentence at a time."""
    if card.scores and (within := card.scores_within_setups):
        low, high = within.intervals["accuracy"]
        yield f"{sentence(card.scores)} Quote this score, since it was measured on unseen setups."
        yield (
            f"For comparison only: under setups that the model had seen, the accuracy was "
            f"{within.accuracy:.2f} ({low:.2f}–{high:.2f})."
        )
    elif card.scores:
        yield sentence(card.scores)
    guessed = [n for n in ("specimens", "setups") if getattr(card.provenance, n) == "inferred"]
    if card.scores and guessed:
        yield f"The {' and '.join(guessed)} were guessed from the pictures, so scores may flatter."
    yield from card.notes


def description(card: Card) -> str:
    """What a model is, what it learnt from and how well it did."""
    made = card.provenance
    classes = (
        f"  {label}: {counted(made.real.get(label, 0), 'photograph')}, "
        f"{made.simulated.get(label, 0)} simulated marks"
        for label in card.classes
    )
    head = f"Model {card.name} {card.version}", f"Trained on {made.credit or made.source}:"
    known = [f"Specimens: {made.specimens}. Setups: {made.setups}."] if made.specimens else []
    return "\n".join([*head, *classes, *known, f"Recipe: {made.recipe}.", *findings(card)])


def photographs_held(bundle: Bundle) -> int:
    """How many real photographs travel in a bundle, as small copies."""
    return int(References.from_bytes(bundle.references).real.sum()) if bundle.references else 0
