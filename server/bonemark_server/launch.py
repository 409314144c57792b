"""Check the settings and the model, then start the server."""

import os
from collections.abc import Mapping

import uvicorn
from pydantic import ValidationError

from bonemark.errors import BonemarkError
from bonemark.home import load_model
from bonemark.progress import say
from bonemark_server.settings import PREFIX, Settings


def run(options: Mapping[str, object]) -> None:
    # Worker processes read their settings from the environment that they inherit.
    os.environ.update({PREFIX + name.upper(): str(value) for name, value in options.items()})
    try:
        settings = Settings()
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        raise BonemarkError(
            f"--{name.replace('_', '-')} ({PREFIX}{name.upper()}) is {first['input']!r}. "
            f"{first['msg']}, such as {Settings.model_fields[name].default}."
        ) from error
    card = load_model(settings.model).card
    say(f"Model {card.name} {card.version} at http://{settings.host}:{settings.port}")
    uvicorn.run(
        "bonemark_server.app:create_app",
        factory=True,
        host=settings.host,
        port=settings.port,
        workers=settings.workers,
        access_log=False,
    )
