"""What one worker process does as it starts."""

import gc
import multiprocessing
import os
import signal
import threading
import warnings
from pathlib import Path

from starlette.types import ASGIApp

from bonemark import Classifier
from bonemark_server.app import create_app
from bonemark_server.services import Services
from bonemark_server.settings import LINK_SECRET, SHARED_FOLDER, Settings
from bonemark_server.transport.budget import SharedBudget
from bonemark_server.transport.jobs import Jobs
from bonemark_server.transport.metrics import Metrics

_TRITON_PATIENCE = 0.1  # seconds; a client would rather get a 503 than wait for a restart


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        signal.raise_signal(signal.SIGTERM)


def start() -> ASGIApp:
    """Make this process's services from the environment, and give the app for Uvicorn to run."""
    warnings.filterwarnings("ignore", module="PIL")  # a file's answer says what is wrong with it
    threading.Thread(target=_end_with_parent, daemon=True).start()
    settings, folder = Settings(), Path(os.environ[SHARED_FOLDER])
    classifier = Classifier(
        settings.model, settings.triton, patience=_TRITON_PATIENCE, memory=SharedBudget(folder)
    )
    jobs, secret = Jobs(classifier, settings), os.environ[LINK_SECRET].encode()
    app = create_app(Services(settings, classifier, jobs, Metrics(folder), secret))
    gc.freeze()  # later garbage collections skip all that has been loaded so far
    return app
