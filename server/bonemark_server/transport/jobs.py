"""Take a request's photographs to a thread, so that the event loop never decodes."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from fastapi import Request
from starlette.requests import ClientDisconnect

from bonemark import Classifier, Result
from bonemark.errors import BonemarkError, PhotographError
from bonemark.photograph import Region
from bonemark_server.settings import Settings
from bonemark_server.transport import query
from bonemark_server.transport.admission import Admission
from bonemark_server.transport.batching import MicroBatcher
from bonemark_server.transport.budget import with_deadline
from bonemark_server.transport.refusals import Refusal
from bonemark_server.transport.uploads import Upload

T = TypeVar("T")

# Watching for a disconnect costs time, so it starts only after this many seconds.
_WATCH_AFTER = 0.25


async def _outcome(request: Request, job: Future[T]) -> T:
    """The job's result. One that has not started is dropped if its client goes away."""
    watchers: list[asyncio.Future[object]] = []

    def watch() -> None:
        watchers.append(asyncio.ensure_future(request.receive()))  # only a disconnect is left
        watchers[0].add_done_callback(lambda _: job.cancel())

    timer = asyncio.get_running_loop().call_later(_WATCH_AFTER, watch)
    try:
        return await asyncio.wrap_future(job)
    except asyncio.CancelledError:
        if watchers and watchers[0].done():
            raise ClientDisconnect from None
        raise
    except (BonemarkError, MemoryError) as error:
        # The traceback would keep the decoded picture alive until the next garbage collection.
        error.__traceback__ = error.__cause__ = error.__context__ = None
        raise
    finally:
        timer.cancel()


class Jobs:
    """Receives a request's photographs, runs a job on them in a thread, and gives its result.

    Each method raises `Refusal` or `Busy` for a request that cannot be served.
    """

    def __init__(self, classifier: Classifier, settings: Settings) -> None:
        self._admission = Admission(settings)
        self._batcher = MicroBatcher(classifier, settings.threads, settings.threads_at_once)
        self._quick = ThreadPoolExecutor(settings.threads, "quick")
        # Slow jobs use every core themselves. In their own pool, they hold up no quick one.
        self._slow = ThreadPoolExecutor(2, "slow")

    async def classify(self, request: Request) -> Result:
        """Classify the request's one photograph, together with others that are waiting."""
        submit = partial(self._batcher.submit, scale=query.scale(request))
        return await self._submit_upload(request, submit)

    async def run_on_upload(
        self, request: Request, job: Callable[[Upload, Region | None], T], *, slow: bool = False
    ) -> T:
        """Run `job` on the request's one photograph and its `?region=`.

        A `slow` job waits its turn for memory, where another gets a 503 after a second.
        """

        def submit(upload: Upload, region: Region | None) -> Future[T]:
            work = partial(job, upload, region)
            return self._slow.submit(work) if slow else self._quick.submit(with_deadline(work))

        return await self._submit_upload(request, submit)

    async def run_on_uploads(
        self, request: Request, job: Callable[[list[Upload]], T], max_files: int
    ) -> T:
        """Run `job`, as a slow one, on all the files in the request's form."""
        if "region" in request.query_params:
            raise Refusal(400, "bad_request", "A batch takes no region. Use /v1/classify for each.")
        with self._admission.place() as spool:
            uploads = await self._admission.receive(request, spool, max_files)
            return await _outcome(request, self._slow.submit(job, uploads))

    async def _submit_upload(
        self, request: Request, submit: Callable[[Upload, Region | None], Future[T]]
    ) -> T:
        with self._admission.place() as spool:
            (upload,) = await self._admission.receive(request, spool)
            try:
                return await _outcome(request, submit(upload, query.region(request)))
            except PhotographError as error:
                raise Refusal.of_photograph(error, upload.name) from None
