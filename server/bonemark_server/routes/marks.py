"""The routes under /v1. Their docstrings are also their descriptions in /docs."""

from functools import partial
from typing import Annotated

from fastapi import Query, Request, Response
from fastapi.responses import JSONResponse

from bonemark import Failure, Frame, Result
from bonemark.marks.assemblage import Assemblage, estimate
from bonemark.marks.evidence import Explanation
from bonemark.model.card import Card
from bonemark.photograph import Region
from bonemark_server.services import Services
from bonemark_server.transport import query
from bonemark_server.transport.refusals import Refusal
from bonemark_server.transport.uploads import Upload

_MOST_MARKS = 10**9


class MarkRoutes:
    """Classifying marks, and what follows from the model's card."""

    def __init__(self, services: Services) -> None:
        self._classifier, self._jobs = services.classifier, services.jobs
        self._metrics, self._max_files = services.metrics, services.settings.max_files

    async def classify(self, request: Request) -> Response:
        """Classify one photograph, sent as the form field `file` or as the raw body."""
        try:
            result = await self._jobs.classify(request)
        except Refusal as refusal:
            if "sha256" in refusal.body:  # a file that was read counts, as it does in a batch
                self._metrics.count_marks([refusal.body])
            raise
        self._metrics.count_marks([result])
        return JSONResponse(result)

    async def classify_batch(self, request: Request) -> Response:
        """Classify several, in order. A bad file gets an error in its place and fails no other."""
        rows = await self._jobs.run_on_uploads(request, self._classify_all, self._max_files)
        self._metrics.count_marks(rows)
        return JSONResponse({"results": rows})

    async def find(self, request: Request) -> Response:
        """Find the grooves in a whole frame, and classify each. `marks` is empty if it has none."""
        if "region" in request.query_params:
            raise Refusal(400, "bad_request", "Finding takes no region. Use /v1/classify for that.")
        frame = await self._jobs.run_on_upload(request, partial(self._find, query.scale(request)))
        self._metrics.count_marks(frame["marks"])
        return JSONResponse(frame)

    async def explain(self, request: Request) -> Response:
        """The result, the pixels that the model saw, a heat map and similar training marks."""
        return JSONResponse(await self._jobs.run_on_upload(request, self._explain, slow=True))

    def assemblage(
        self,
        count: Annotated[list[int], Query(description="How many marks got each label, in turn.")],
    ) -> Assemblage:
        """Proportions corrected for the model's confusion. Leave unfamiliar marks out."""
        card = self._classifier.card
        if len(count) != len(card.classes) or not all(0 <= n <= _MOST_MARKS for n in count):
            classes = ", ".join(card.classes)
            message = f"Give one `count` from 0 to {_MOST_MARKS} for each of {classes}."
            raise Refusal(422, "bad_request", message)
        return estimate(card, dict(zip(card.classes, count, strict=True)))

    async def model(self) -> Card:
        """The card of the model that answers."""
        return self._classifier.card

    def _classify_all(self, uploads: list[Upload]) -> list[Result | Failure]:
        rows = self._classifier.classify_many(uploads)
        for row, upload in zip(rows, uploads, strict=True):
            row["file"] = upload.name
        return rows

    def _find(self, scale: float | None, upload: Upload, _: Region | None) -> Frame:
        frame = self._classifier.find(upload, scale)
        frame["file"] = upload.name
        for mark in frame["marks"]:
            mark["file"] = upload.name
        return frame

    def _explain(self, upload: Upload, region: Region | None) -> Explanation:
        explanation = self._classifier.explain(upload, region)
        explanation["result"]["file"] = upload.name
        return explanation
