"""Check the settings and the model, then start and supervise the workers."""

import os
import secrets
import socket
import tempfile
import threading
from collections.abc import Mapping

import uvicorn
from pydantic import ValidationError
from uvicorn.supervisors import Multiprocess

from bonemark import Classifier
from bonemark.errors import BonemarkError
from bonemark.model import installed
from bonemark.model.card import Card
from bonemark.progress import say
from bonemark.study.project import DATABASE, Project
from bonemark_server.settings import LINK_SECRET, PREFIX, SHARED_FOLDER, Settings
from bonemark_server.transport import logs


def _settings(options: Mapping[str, object]) -> Settings:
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
    if not (settings.local or settings.api_key or settings.no_api_key):
        raise BonemarkError(
            f"On {settings.published_on or settings.host}, other machines could use the gateway. "
            f"Set {PREFIX}API_KEY to a secret, or waive that with --no-api-key."
        )
    return settings


def _checked_card(settings: Settings) -> Card:
    """Fails here, once, if the model is unusable or Triton holds another."""
    if settings.triton:
        return Classifier(settings.model, settings.triton).card
    return installed.load_model(settings.model).card


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except OSError as error:
        raise BonemarkError(
            f"Cannot listen on {settings.host}:{settings.port} ({error.strerror}). "
            "Choose another --port or --host."
        ) from error


def _address(settings: Settings) -> str:
    """For a browser on this machine, which cannot open an address that stands for all of them."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    return f"http://[{host}]:{settings.port}" if ":" in host else f"http://{host}:{settings.port}"


def _open_browser(address: str) -> None:
    import webbrowser

    if not webbrowser.open(address):
        logs.log("warning", "no browser was found", address=address)


class _Supervisor(Multiprocess):
    """Uvicorn's, but it logs each replaced worker and stops listening before it drains."""

    def keep_subprocess_alive(self) -> None:
        before = list(self.processes)
        super().keep_subprocess_alive()
        for worker in (worker for worker in before if worker not in self.processes):
            logs.log("error", "worker replaced", pid=worker.pid, exit_code=worker.exitcode)

    def terminate_all(self) -> None:
        for listener in self.sockets:
            listener.close()  # or new callers would hang until the last request is done
        super().terminate_all()


def run(options: Mapping[str, object]) -> None:
    """Serve until a signal says to stop. `options` are `Settings` that outrank the environment."""
    settings = _settings(options)
    card = _checked_card(settings)
    is_new = settings.project and not (settings.project / DATABASE).exists()
    begun = f"Began a new, empty project in {settings.project}. " if is_new else ""
    if settings.project:
        Project.open_or_create(settings.project)
    # The default may change while we serve, and a replaced worker must answer like the others.
    os.environ[PREFIX + "MODEL"] = str(settings.model or installed.default())
    config = uvicorn.Config(
        "bonemark_server.worker:start",  # by name, so that this process need not import FastAPI
        factory=True,
        workers=settings.workers,
        log_config=logs.CONFIG,
        access_log=False,
        proxy_headers=False,
        http="bonemark_server.transport.connections:Connection",
        ws="none",
        timeout_graceful_shutdown=60,
        timeout_worker_healthcheck=30,
    )
    with _listen(settings) as listener, tempfile.TemporaryDirectory() as common, logs.writing():
        os.environ[SHARED_FOLDER], os.environ[LINK_SECRET] = common, secrets.token_hex()
        say(f"{begun}Model {card.name} {card.version}. Open {_address(settings)} in a browser.")
        if settings.open:
            # Its request waits at the listener for a worker. Some browsers never return the call.
            threading.Thread(target=_open_browser, args=[_address(settings)], daemon=True).start()
        _Supervisor(config, sockets=[listener]).run()
