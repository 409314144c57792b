"""Every error leaves the gateway in one shape: `{"file": ..., "error": {"code", "message"}}`."""

from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from bonemark.errors import PhotographError
from bonemark.result import failure

_PHOTOGRAPH_STATUS = {
    "too_large": 413,
    "not_an_image": 415,
    "proprietary_format": 415,
    "unsupported_format": 415,
}


class Refusal(Exception):
    def __init__(self, status: int, code: str, message: str, file: str | None = None) -> None:
        self.status, self.body = status, failure(file, code, message)

    @classmethod
    def of_photograph(cls, error: PhotographError, file: str | None) -> "Refusal":
        return cls(_PHOTOGRAPH_STATUS.get(error.code, 422), error.code, error.message, file)

    def response(self) -> JSONResponse:
        return JSONResponse(self.body, self.status)


def install(app: FastAPI) -> None:
    @app.exception_handler(Refusal)
    async def refused(_: Request, refusal: Refusal) -> JSONResponse:
        return refusal.response()

    @app.exception_handler(HTTPException)
    async def misrouted(_: Request, error: HTTPException) -> JSONResponse:
        code = HTTPStatus(error.status_code).name.lower()
        body = failure(None, code, f"{error.detail}. See /docs for what the gateway offers.")
        return JSONResponse(body, error.status_code, error.headers)

    @app.exception_handler(ClientDisconnect)
    async def abandoned(_: Request, __: ClientDisconnect) -> JSONResponse:
        return Refusal(400, "bad_request", "The upload broke off. Send it again.").response()

    @app.exception_handler(Exception)
    async def crashed(_: Request, __: Exception) -> JSONResponse:
        return Refusal(500, "internal_error", "The gateway failed; its log says why.").response()
