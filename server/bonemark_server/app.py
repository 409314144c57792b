"""The gateway's routes, and the layers that a request passes on its way to them."""

import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.responses import PlainTextResponse
from fastapi.routing import APIRoute
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.routing import BaseRoute, Mount
from starlette.types import ASGIApp

from bonemark import Frame, Result
from bonemark.marks.evidence import Explanation
from bonemark_server.routes import spec
from bonemark_server.routes.marks import MarkRoutes
from bonemark_server.routes.status import StatusRoutes
from bonemark_server.services import Services
from bonemark_server.transport import logs, refusals
from bonemark_server.transport.access import AccessCheck
from bonemark_server.transport.direct import DirectRoute
from bonemark_server.transport.observation import RequestObserver
from bonemark_server.workbench import page
from bonemark_server.workbench.blind import BlindRoutes
from bonemark_server.workbench.edits import EditRoutes
from bonemark_server.workbench.exports import ExportRoutes
from bonemark_server.workbench.intake import IntakeRoutes
from bonemark_server.workbench.models import ModelRoutes
from bonemark_server.workbench.projects import ProjectRoutes
from bonemark_server.workbench.shelf import Shelf
from bonemark_server.workbench.tables import TableRoutes
from bonemark_server.workbench.views import ViewRoutes

_get = partial(APIRoute, methods=["GET"])
_post = partial(APIRoute, methods=["POST"])


def _workbench_routes(services: Services) -> list[BaseRoute]:
    shelf = Shelf(services)
    projects, intake = ProjectRoutes(services, shelf), IntakeRoutes(services, shelf)
    edits, views, tables = (
        EditRoutes(shelf),
        ViewRoutes(services, shelf),
        TableRoutes(services, shelf),
    )
    blind, models, exports = (
        BlindRoutes(shelf),
        ModelRoutes(services, shelf),
        ExportRoutes(services, shelf),
    )
    one = "/workbench/projects/{key}"
    table: list[tuple[str, str, Callable[..., object]]] = [
        ("GET", "/workbench/rules", projects.rules),
        ("GET", "/workbench/projects", projects.listing),
        ("POST", "/workbench/projects", projects.create),
        ("GET", one, projects.follow),
        ("DELETE", one, projects.delete),
        ("DELETE", f"{one}/bin", projects.empty_bin),
        ("PUT", f"{one}/intakes/{{name}}", intake.announce),
        ("POST", f"{one}/intakes/{{name}}", intake.receive),
        ("DELETE", f"{one}/intakes", intake.stop),
        ("POST", f"{one}/earlier", intake.take_in_earlier),
        ("POST", f"{one}/examine", intake.examine),
        ("PUT", f"{one}/edits/{{token}}", edits.edit),
        ("DELETE", f"{one}/edits/{{token}}", edits.undo),
        ("GET", f"{one}/marks/{{mark}}/evidence", views.evidence),
        ("GET", f"{one}/marks/{{mark}}/{{kind}}", views.picture),
        ("GET", f"{one}/table", tables.frequencies),
        ("POST", f"{one}/catalogues", tables.add_catalogue),
        ("DELETE", f"{one}/catalogues/{{number}}", tables.remove_catalogue),
        ("GET", f"{one}/blind", blind.listing),
        ("POST", f"{one}/blind", blind.create),
        ("GET", f"{one}/blind/{{test}}", blind.findings),
        ("DELETE", f"{one}/blind/{{test}}", blind.delete),
        ("GET", f"{one}/blind/{{test}}/sitting", blind.sitting),
        ("GET", f"{one}/blind-marks/{{token}}", views.blind_picture),
        ("PUT", f"{one}/blind-marks/{{token}}", blind.call),
        ("GET", f"{one}/models", models.listing),
        ("PUT", f"{one}/model", models.use),
        ("GET", f"{one}/task", models.task),
        ("POST", f"{one}/task", models.start_task),
        ("DELETE", f"{one}/task", models.stop_task),
        ("POST", f"{one}/export", exports.link),
        ("GET", "/download", exports.download),
    ]
    return [
        APIRoute(path, route, methods=[method], response_model=None, include_in_schema=False)
        for method, path, route in table
    ]


def _routes(services: Services) -> list[BaseRoute]:
    marks, status = MarkRoutes(services), StatusRoutes(services)
    return [
        _post("/v1/classify", marks.classify, **spec.takes_one(Result, spec.REGION, spec.SCALE)),
        _post("/v1/classify/batch", marks.classify_batch, **spec.takes_many(spec.Batch)),
        _post("/v1/find", marks.find, **spec.takes_one(Frame, spec.SCALE)),
        _post("/v1/explain", marks.explain, **spec.takes_one(Explanation, spec.REGION)),
        _get("/v1/assemblage", marks.assemblage, responses=spec.refusals(422)),
        _get("/v1/model", marks.model, responses=spec.refusals()),
        _get("/healthz", status.health),
        _get("/readyz", status.readiness, responses=spec.refusals(503)),
        _get(
            "/metrics", status.metrics, responses=spec.refusals(), response_class=PlainTextResponse
        ),
        *_workbench_routes(services),
        _get("/", page.index, include_in_schema=False),
        _get("/style.css", page.style, include_in_schema=False),
        Mount("/samples", StaticFiles(directory=page.SAMPLES)),
        # The page uses the first: at the second, a browser may still cache release e9fab61's files.
        Mount("/static/2", page.FreshFiles(directory=page.STATIC)),
        Mount("/static", page.FreshFiles(directory=page.STATIC)),
    ]


@asynccontextmanager
async def _lifespan(_: FastAPI) -> AsyncIterator[None]:
    with logs.writing():
        logs.log("info", "worker started", pid=os.getpid())
        yield
        logs.log("info", "worker stopped", pid=os.getpid())


def create_app(services: Services) -> ASGIApp:
    """The whole gateway as an ASGI app that works with `services`."""
    page.register_types()
    # The docs page brings its own scripts: a field lab has no network.
    app = FastAPIOffline(
        title="Bonemark",
        version=version("bonemark"),
        description=spec.DESCRIPTION,
        redoc_url=None,
        lifespan=_lifespan,
        routes=_routes(services),
        exception_handlers=dict.fromkeys((*refusals.EXPECTED, Exception), refusals.respond),
    )
    if services.settings.api_key:
        spec.declare_key(app)
    guarded = AccessCheck(DirectRoute(app, "/v1/classify"), services.settings)
    return RequestObserver(guarded, services.metrics)
