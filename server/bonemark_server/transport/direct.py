"""Take the busiest route's requests straight to its function, past FastAPI's own layers."""

from fastapi import FastAPI, Request, Response
from fastapi.routing import APIRoute
from starlette.types import Receive, Scope, Send

from bonemark_server.transport import refusals


class DirectRoute:
    """Middleware that calls the POST route at `path` itself, which saves about 4% of its time.

    That route's function must take only the request, and give a `Response`.
    """

    def __init__(self, app: FastAPI, path: str) -> None:
        self._app = app
        (self._route,) = (r for r in app.routes if isinstance(r, APIRoute) and r.path == path)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path") != self._route.path or scope.get("method") != "POST":
            return await self._app(scope, receive, send)
        scope["route"], request = self._route, Request(scope, receive)
        try:
            response: Response = await self._route.endpoint(request)
        except Exception as error:
            response = await refusals.respond(request, error)
            if not isinstance(error, refusals.EXPECTED):
                await response(scope, receive, send)
                raise  # so that Uvicorn logs the traceback
        return await response(scope, receive, send)
