"""The gateway's routes."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, RedirectResponse
from fastapi_offline import FastAPIOffline

from bonemark import Classifier, Failure, PhotographError, Result
from bonemark.card import Card
from bonemark_server import refusals, spec
from bonemark_server.settings import Settings
from bonemark_server.uploads import Upload, receive


def create_app(settings: Settings | None = None) -> FastAPI:
    settings = settings or Settings()
    classifier = Classifier(settings.model)
    pool = ThreadPoolExecutor(settings.threads)  # decoding never runs on the event loop
    # The docs page brings its own scripts: a field lab has no network.
    app = FastAPIOffline(
        title="Bonemark", version=version("bonemark"), description=spec.DESCRIPTION, redoc_url=None
    )
    refusals.install(app)

    def classify_one(upload: Upload) -> Result:
        try:
            result = classifier.classify(upload.read())
        except PhotographError as error:
            raise refusals.Refusal.of_photograph(error, upload.name) from error
        result["file"] = upload.name
        return result

    def classify_all(uploads: list[Upload]) -> list[Result | Failure]:
        rows = classifier.classify_many(upload.read() for upload in uploads)
        for row, upload in zip(rows, uploads, strict=True):
            row["file"] = upload.name
        return rows

    @app.post(
        "/v1/classify",
        response_model=Result,
        responses=spec.refusals(400, 413, 415, 422),
        openapi_extra=spec.ONE_PHOTOGRAPH,
    )
    async def classify(request: Request) -> JSONResponse:
        """Classify one photograph, sent as the form field `file` or as the raw body."""
        async with receive(request, settings) as (upload,):
            return JSONResponse(await asyncio.wrap_future(pool.submit(classify_one, upload)))

    @app.post(
        "/v1/classify/batch",
        response_model=spec.Batch,
        responses=spec.refusals(400, 413),
        openapi_extra=spec.MANY_PHOTOGRAPHS,
    )
    async def classify_batch(request: Request) -> JSONResponse:
        """Classify several, in order. A bad file gets an error in its place and fails no other."""
        async with receive(request, settings, batch=True) as uploads:
            rows = await asyncio.wrap_future(pool.submit(classify_all, uploads))
        return JSONResponse({"results": rows})

    @app.get("/v1/model")
    async def model() -> Card:
        """The card of the model that answers."""
        return classifier.card

    @app.get("/healthz")
    async def health() -> spec.Health:
        """The process is alive."""
        return {"status": "ok"}

    @app.get("/readyz")
    async def readiness() -> spec.Health:
        """The model is loaded and can answer."""
        return {"status": "ready"}

    @app.get("/", include_in_schema=False)
    async def front_page() -> RedirectResponse:
        return RedirectResponse("docs")

    return app
