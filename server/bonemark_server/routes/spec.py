"""What OpenAPI cannot infer, because the routes read their bodies themselves."""

from typing import Any

from fastapi import FastAPI
from typing_extensions import TypedDict

from bonemark.marks.measurements import LEAST_SCALE, MOST_SCALE
from bonemark.marks.result import Failure, Result
from bonemark.photograph import MAX_PIXELS, MIN_SIDE

DESCRIPTION = f"""\
Tells cut, tooth and trampling marks on bone apart in microscope photographs.

Send JPEG, PNG, TIFF or another usual format, from {MIN_SIDE} pixels a side to
{MAX_PIXELS // 10**6} megapixels: a whole frame to `/v1/find`, or a crop of one mark to the others.
Read `status` before you rely on `label`.
"""

_BINARY = {"type": "string", "format": "binary", "contentMediaType": "application/octet-stream"}


class Batch(TypedDict):
    """A result or a failure for each file, in order."""

    results: list[Result | Failure]


class Health(TypedDict):
    """The answer to a health check."""

    status: str


def _form(field: str, schema: dict[str, Any]) -> dict[str, Any]:
    form = {"type": "object", "required": [field], "properties": {field: schema}}
    return {"multipart/form-data": {"schema": form}}


def _query(name: str, description: str) -> dict[str, Any]:
    return {"name": name, "in": "query", "description": description, "schema": {"type": "string"}}


_NAME = _query("name", "The `file` to report when the photograph is the raw body.")
REGION = _query(
    "region",
    "`x1,y1,x2,y2,width`: take only the strip along a groove, in pixels of the upright photograph.",
)
SCALE = {
    "name": "scale",
    "in": "query",
    "description": "Pixels in a millimetre. Default: the file's own calibration, if it has one.",
    "schema": {"type": "number", "minimum": LEAST_SCALE, "maximum": MOST_SCALE},
}
_ONE_PHOTOGRAPH = {
    "required": True,
    "content": _form("file", _BINARY) | {"application/octet-stream": {"schema": _BINARY}},
}
_MANY_PHOTOGRAPHS = {
    "requestBody": {
        "required": True,
        "content": _form("files", {"type": "array", "items": _BINARY, "minItems": 1}),
    }
}

_REFUSALS = {
    400: "`missing_file`, or `bad_request` for a malformed form",
    401: "`unauthorized`: the gateway has an API key, and the request lacks it",
    403: "`forbidden`: the request came from another website",
    408: "`timeout`: the upload stalled",
    413: "`too_large` or `too_many_files`",
    415: "`not_an_image`, `proprietary_format` or `unsupported_format`",
    422: "`empty`, `truncated`, `multiple_pages`, `too_small`, `bad_region` or `bad_request`",
    503: "`busy`, `triton_unavailable` or `model_mismatch`; see `Retry-After`",
}


def refusals(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """A route's error responses: `statuses`, and the two of the access check."""
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Failure"}}}
    return {
        status: {"content": content, "description": _REFUSALS[status]}
        for status in sorted({401, 403, *statuses})
    }


def takes_one(answer: type, *parameters: dict[str, Any]) -> dict[str, Any]:
    """The options of a route that takes one photograph and `parameters`, and gives `answer`."""
    responses = refusals(400, 408, 413, 415, 422, 503)
    request = {"parameters": [_NAME, *parameters], "requestBody": _ONE_PHOTOGRAPH}
    return {"response_model": answer, "responses": responses, "openapi_extra": request}


def takes_many(answer: type) -> dict[str, Any]:
    """The options of a route that takes a batch of photographs and gives `answer`."""
    responses = refusals(400, 408, 413, 503)
    return {"response_model": answer, "responses": responses, "openapi_extra": _MANY_PHOTOGRAPHS}


def declare_key(app: FastAPI) -> None:
    """Describe the API key, so that the docs page has an Authorize button."""
    schema = app.openapi()
    schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    schema["security"] = [{"key": []}]
