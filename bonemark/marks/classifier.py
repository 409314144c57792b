"""The Python interface, which the command line and the gateway also use."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

import numpy as np

from bonemark.errors import PhotographError, TritonUnavailable
from bonemark.extras import needs_extra
from bonemark.marks.assemblage import Assemblage, Tally
from bonemark.marks.evidence import Explainer, Explanation
from bonemark.marks.finder.finder import shipped_finder
from bonemark.marks.finder.strips import fills, whole_crop
from bonemark.marks.flags import FAULTS, Signs
from bonemark.marks.measurements import Measurements, check_scale, measured
from bonemark.marks.result import Answer, Failure, Frame, Result, failure_of, result
from bonemark.model.bundle import Bundle
from bonemark.model.installed import load_model
from bonemark.parallel import batched, in_handfuls, ordered_map
from bonemark.photograph import Photograph, Pixels, Region, Source, expand, opened
from bonemark.photograph.memory import ONE_LARGE_AT_A_TIME, MemoryBudget
from bonemark.photograph.pixels import View
from bonemark.photograph.quality import Quality
from bonemark.photograph.sources import name_of
from bonemark.runtime.in_process import InProcess
from bonemark.runtime.network import TRITON_BATCH, Network

T = TypeVar("T")


class Mark(NamedTuple):
    """A photograph that has been read and not yet scored."""

    file: str | None
    sha256: str
    pixels: Pixels
    quality: Quality
    measurements: Measurements


def _mark(
    photograph: Photograph, view: View, region: Region | None, scale: float | None = None
) -> Mark:
    found = measured(photograph, region, scale) if region else Measurements()
    return Mark(photograph.name, photograph.sha256, view.pixels, view.quality(), found)


def _or_failure(work: Callable[[Source], T], source: Source) -> T | Failure:
    try:
        return work(source)
    except PhotographError as error:
        return failure_of(source.name if isinstance(source, Photograph) else name_of(source), error)


def _network(bundle: Bundle, triton: str | None, patience: float) -> Network:
    if triton is None:
        return InProcess(bundle)
    with needs_extra("triton"):
        from bonemark.runtime.triton import Triton
    return Triton(triton, bundle.card, patience)


class Classifier:
    """Classifies photographs of marks. One instance can serve many threads.

    `model` is a bundle's folder. Without it: `BONEMARK_MODEL`, else the installed model, else
    the starter. With `triton`, as `HOST:PORT` or `grpcs://HOST:PORT`, the network runs on that
    server, and a call waits up to `patience` seconds for it to come back from a restart.
    `memory` bounds how many very large photographs are read at once.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        triton: str | None = None,
        *,
        patience: float = 30,
        memory: MemoryBudget = ONE_LARGE_AT_A_TIME,
    ) -> None:
        self._bundle = bundle = load_model(model)
        self.card, self.memory = bundle.card, memory
        self._network = _network(bundle, triton, patience)
        with suppress(TritonUnavailable):  # it may yet come up; another model is refused now
            self.check()

    def check(self) -> None:
        """Raise `TritonUnavailable` or `ModelMismatch` if the network cannot answer now."""
        self._network.check()

    def classify(
        self, source: Source, region: Sequence[float] | None = None, scale: float | None = None
    ) -> Result:
        """Classify one photograph; raise `PhotographError` if it is unusable.

        `source` is a path, bytes, an open binary file, an array, a PIL image or a `Photograph`.
        `region` is `(x1, y1, x2, y2, width)`: the strip along one groove of a wider frame.
        With `scale`, in pixels a millimetre, or a calibrated file, that groove is also measured.
        """
        strip = None if region is None else Region.of(region)
        return self.score([self.read(source, strip, scale)])[0]

    def classify_many(self, sources: Source | Iterable[Source]) -> list[Result | Failure]:
        """Classify files and folders, in order. An unusable file gives a `Failure` in its place."""
        return list(self.stream(sources))

    def stream(self, sources: Source | Iterable[Source]) -> Iterator[Result | Failure]:
        """Like `classify_many`, but gives each result when it is ready, in flat memory."""
        read, network = partial(_or_failure, self.read), self._network

        def classify(some: list[Source]) -> list[Result | Failure]:
            return self.score_readable(list(map(read, some)))

        yield from in_handfuls(classify, expand(sources), network.batch_size, network.concurrency)

    def find(self, source: Source, scale: float | None = None) -> Frame:
        """Find the grooves in a whole frame, and classify the strip along each.

        Takes and raises what `classify` does. The finding always runs in this process.
        """
        check_scale(scale)
        with opened(source, self.memory) as photograph:
            regions = sorted(self._regions(photograph), key=lambda r: (r.y1 + r.y2, r.x1))
            marks = self.score([self.read(photograph, region, scale) for region in regions])
            name, sha256, version = photograph.name, photograph.sha256, shipped_finder().version
        for mark in marks:
            mark["finder"] = version
        return {"file": name, "sha256": sha256, "marks": marks, "finder": version}

    def find_many(
        self, sources: Source | Iterable[Source], scale: float | None = None
    ) -> Iterator[Frame | Failure]:
        """`find` on files and folders, in order, in flat memory. A bad file gives a `Failure`."""
        return ordered_map(partial(_or_failure, partial(self.find, scale=scale)), expand(sources))

    def explain(self, source: Source, region: Sequence[float] | None = None) -> Explanation:
        """The result with its evidence. That part always runs in this process."""
        strip = None if region is None else Region.of(region)
        with opened(source, self.memory) as photograph:
            view, picture = self.card.view(photograph, strip), photograph.picture(1024, strip)
            (scored,) = self.score([_mark(photograph, view, strip)])
        return self._explainer.explain(scored, view, picture)

    def assemblage(self, results: Iterable[Answer]) -> Assemblage:
        """The class proportions behind this model's results, corrected for its confusion."""
        return Tally(results).assemblage(self.card)

    def read(
        self, source: Source, region: Region | None = None, scale: float | None = None
    ) -> Mark:
        """The first half of `classify`."""
        with opened(source, self.memory) as photograph:
            return _mark(photograph, self.card.view(photograph, region), region, scale)

    def score(self, marks: list[Mark]) -> list[Result]:
        """The second half of `classify`, which is cheaper for several marks at once."""
        if not marks:
            return []
        if len(marks) > TRITON_BATCH:
            return [row for some in batched(marks, TRITON_BATCH) for row in self.score(some)]
        outputs = self._network.run(np.stack([mark.pixels for mark in marks]))
        rows = zip(marks, *(output.tolist() for output in outputs), strict=True)
        results = [
            result(self.card, mark.file, mark.sha256, chances, Signs(mark.quality, *novel, *bare))
            for mark, chances, novel, bare in rows
        ]
        for scored, mark in zip(results, marks, strict=True):
            scored.update(mark.measurements)  # type: ignore[typeddict-item]
        return results

    def score_readable(self, batch: list[Mark | Failure]) -> list[Result | Failure]:
        """`score`, with each failure kept in its place."""
        scored = iter(self.score([entry for entry in batch if isinstance(entry, Mark)]))
        return [next(scored) if isinstance(entry, Mark) else entry for entry in batch]

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self._bundle)

    def _regions(self, photograph: Photograph) -> list[Region]:
        strips = shipped_finder().regions(photograph)
        whole = whole_crop(photograph.size, strips)
        if whole is None:
            return strips
        # A faint mark is easier to recognise in its crop than to find, so the model has a say.
        flags = set(self.classify(photograph)["flags"])
        is_filled = bool(strips) and fills(strips[0], whole)
        is_crop = "uncropped" not in flags and (is_filled or not flags & set(FAULTS))
        return [whole] if is_crop else strips
