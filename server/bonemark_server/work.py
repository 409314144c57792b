"""Take a request's photographs to a thread, so that the event loop never decodes."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from fastapi import Request
from starlette.requests import ClientDisconnect

from bonemark import budget
from bonemark.errors import PhotographError
from bonemark.photograph import Region
from bonemark_server.refusals import Refusal
from bonemark_server.settings import Settings
from bonemark_server.uploads import Intake, Upload

T = TypeVar("T")

_LOOK_EVERY = 0.25  # seconds, at whether a waiting client is still there


class Work:
    def __init__(self, settings: Settings) -> None:
        self._intake = Intake(settings)
        self._quick = ThreadPoolExecutor(settings.threads, "photo", budget.may_wait.set, (False,))
        # These use every core themselves. Kept apart, they never hold up a lone photograph.
        self._long = ThreadPoolExecutor(2, "batch")

    async def _outcome(self, request: Request, job: Future[T]) -> T:
        waiting = asyncio.wrap_future(job)
        try:
            while not (await asyncio.wait([waiting], timeout=_LOOK_EVERY))[0]:
                if await request.is_disconnected() and job.cancel():
                    raise ClientDisconnect
            return waiting.result()
        finally:
            del job, waiting  # an error's traceback would hold its decoded picture in a cycle

    async def one(
        self, request: Request, job: Callable[[Upload, Region | None], T], *, long: bool = False
    ) -> T:
        async with self._intake.receive(request) as (upload,):
            try:
                given = request.query_params.get("region")
                region = None if given is None else Region.of(given)
                pool = self._long if long else self._quick
                return await self._outcome(request, pool.submit(job, upload, region))
            except PhotographError as error:
                raise Refusal.of_photograph(error, upload.name) from None

    async def many(self, request: Request, job: Callable[[list[Upload]], T], most: int) -> T:
        async with self._intake.receive(request, most) as uploads:
            return await self._outcome(request, self._long.submit(job, uploads))
