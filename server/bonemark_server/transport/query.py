"""The options in the address of a request that sends one photograph."""

from fastapi import Request

from bonemark.errors import BonemarkError
from bonemark.marks.measurements import check_scale
from bonemark.photograph import Region
from bonemark_server.transport.refusals import Refusal


def _value(request: Request, name: str) -> str | None:
    return request.query_params.get(name) if request.scope["query_string"] else None


def region(request: Request) -> Region | None:
    """Raises `PhotographError` if `?region=` is not one."""
    return None if (given := _value(request, "region")) is None else Region.of(given)


def scale(request: Request) -> float | None:
    """Raises `Refusal` if `?scale=` is not one."""
    if (given := _value(request, "scale")) is None:
        return None
    try:
        check_scale(number := float(given))
    except (ValueError, BonemarkError) as error:
        message = "'scale': Give the pixels in a millimetre, such as 240."
        raise Refusal(422, "bad_request", message) from error
    return number
