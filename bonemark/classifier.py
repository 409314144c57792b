"""The Python interface, which the command line and the gateway also use."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bonemark import files
from bonemark.errors import PhotographError
from bonemark.files import Source
from bonemark.home import load_model
from bonemark.network import InProcess, Network
from bonemark.parallel import batched, ordered_map
from bonemark.photograph import Pixels, to_pixels
from bonemark.result import Failure, Result, failure, result


class _Mark(NamedTuple):
    file: str | None
    sha256: str
    pixels: Pixels


def expand(sources: Source | Iterable[Source]) -> Iterator[Source]:
    """The sources, with each folder replaced by the photographs under it."""
    if isinstance(sources, str | os.PathLike | bytes) or hasattr(sources, "read"):
        sources = [sources]  # type: ignore[list-item]
    for source in sources:
        if isinstance(source, str | os.PathLike) and os.path.isdir(source):  # noqa: PTH112
            yield from files.photographs_in(Path(source))
        else:
            yield source


class Classifier:
    """Classifies photographs of marks. One instance can serve many threads.

    `model` is a bundle's folder. Without it: `BONEMARK_MODEL`, else the installed model, else
    the starter.
    """

    def __init__(self, model: str | os.PathLike[str] | None = None) -> None:
        bundle = load_model(model)
        self.card = bundle.card
        self._network: Network = InProcess(bundle)

    def classify(self, source: Source) -> Result:
        """Classify a path, bytes or an open binary file; raise `PhotographError` if unusable."""
        return self._score([self._read(source)])[0]

    def classify_many(self, sources: Source | Iterable[Source]) -> list[Result | Failure]:
        """Classify files and folders, in order. An unusable file gives a `Failure` in its place."""
        return list(self.stream(sources))

    def stream(self, sources: Source | Iterable[Source]) -> Iterator[Result | Failure]:
        """Like `classify_many`, but gives each result when it is ready, in flat memory."""
        marks = ordered_map(self._try_read, expand(sources))
        for batch in ordered_map(self._score_readable, batched(marks, self._network.batch_size)):
            yield from batch

    def _read(self, source: Source) -> _Mark:
        data = files.read(source)
        pixels = to_pixels(data, self.card.input_size)
        return _Mark(files.name_of(source), hashlib.sha256(data).hexdigest(), pixels)

    def _try_read(self, source: Source) -> _Mark | Failure:
        try:
            return self._read(source)
        except PhotographError as error:
            return failure(files.name_of(source), error.code, error.message)

    def _score(self, marks: list[_Mark]) -> list[Result]:
        if not marks:
            return []
        outputs = self._network.run(np.stack([mark.pixels for mark in marks]))
        rows = zip(marks, outputs.probabilities.tolist(), outputs.novelty.tolist(), strict=True)
        return [result(self.card, m.file, m.sha256, p, novelty) for m, p, (novelty,) in rows]

    def _score_readable(self, batch: list[_Mark | Failure]) -> list[Result | Failure]:
        scored = iter(self._score([entry for entry in batch if isinstance(entry, _Mark)]))
        return [next(scored) if isinstance(entry, _Mark) else entry for entry in batch]
