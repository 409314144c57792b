"""`bonemark classify`."""

import os
from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from bonemark import files
from bonemark.classifier import Classifier, expand
from bonemark.cli.options import Model
from bonemark.errors import BonemarkError
from bonemark.formats import FORMATS, Rows
from bonemark.progress import say, track


class Format(StrEnum):
    table = "table"
    jsonl = "jsonl"


def _counted(rows: Rows, tally: Counter[str]) -> Rows:
    for row in rows:
        tally["failed" if "error" in row else "classified"] += 1
        yield row


def _write(lines: Iterator[str], output: Path) -> None:
    """An interrupted run leaves its rows in FILE.partial, and an earlier FILE as it was."""
    special = output.exists() and not output.is_file()  # such as /dev/stdout or a pipe
    partial = output if special else output.with_name(f"{output.name}.partial")
    output.parent.mkdir(parents=True, exist_ok=True)
    with partial.open("w", encoding="utf-8", buffering=1) as file:
        file.writelines(f"{line}\n" for line in lines)
    if not special:
        partial.replace(output.resolve())


def classify(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", readable=False, help="Photographs, or folders of them."),
    ],
    model: Model = None,
    format: Annotated[
        Format | None, typer.Option(help="Default: by the ending of --output, else table.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Write here, not to stdout.")
    ] = None,
) -> None:
    """Classify photographs. Exits 1 if some could not be read; the others are still written."""
    if output and output.is_file() and files.is_photograph(output):
        raise BonemarkError(f"--output would overwrite the photograph {output}. Name another file.")
    sources = list(expand(map(os.fspath, paths)))
    if not sources:
        raise BonemarkError(f"There are no photographs in {', '.join(map(str, paths))}.")
    classifier = Classifier(model)
    tally: Counter[str] = Counter()
    rows = _counted(track(classifier.stream(sources), "Classifying", len(sources), "files"), tally)
    chosen = format or (output.suffix[1:].lower() if output else "")
    lines = FORMATS.get(chosen, FORMATS["table"])(rows, classifier.card)
    if output:
        _write(lines, output)
    else:
        for line in lines:
            print(line)
    if tally["failed"] or output:
        say(f"{tally['classified']} classified, {tally['failed']} failed.")
    raise typer.Exit(1 if tally["failed"] else 0)
