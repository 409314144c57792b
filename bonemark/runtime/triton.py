"""The network on a Triton server, over gRPC."""

import os
import time
from pathlib import Path

import numpy as np
import tritonclient.grpc as grpc
from tritonclient.utils import InferenceServerException

from bonemark.errors import BonemarkError, ModelMismatch, TritonUnavailable
from bonemark.model.card import Card
from bonemark.parallel import CORES
from bonemark.photograph import Pixels
from bonemark.runtime.network import (
    IDENTITY,
    INPUT,
    TRITON_BATCH,
    TRITON_MODEL,
    Outputs,
    identity_of,
)

DEADLINE = 10.0  # seconds for a batch
_CHECK_DEADLINE = 2.0
_PASSING = {"StatusCode.UNAVAILABLE", "StatusCode.NOT_FOUND", "StatusCode.CANCELLED"}
_CHANNEL = [
    # By default gRPC waits up to two minutes before it tries a lost server again.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
    # A web proxy named in the environment cannot reach loopback or a Compose service.
    ("grpc.enable_http_proxy", 0),
]


def _connect(address: str) -> grpc.InferenceServerClient:
    scheme, _, target = address.rpartition("://")
    if scheme not in ("", "grpc", "grpcs") or not target.rpartition(":")[2].isdigit():
        raise BonemarkError(
            f"{address!r} is not a Triton address. Give HOST:PORT, such as 127.0.0.1:8001, "
            "or grpcs://HOST:PORT for TLS."
        )
    names = {"root_certificates": "CA", "certificate_chain": "CERT", "private_key": "KEY"}
    files = {arg: os.environ.get(f"BONEMARK_TRITON_{name}") or None for arg, name in names.items()}
    if any(files.values()) and scheme != "grpcs":
        raise BonemarkError(f"TLS files are set but {address} is plain. Use grpcs://{target}.")
    if missing := [file for file in files.values() if file and not Path(file).is_file()]:
        raise BonemarkError(f"The TLS file {missing[0]} does not exist.")
    return grpc.InferenceServerClient(target, ssl=scheme == "grpcs", channel_args=_CHANNEL, **files)


class Triton:
    """Uses whichever of the model's versions is the bundle's network.

    Every answer names the network that gave it, since the server can be swapped between calls.
    """

    batch_size = TRITON_BATCH
    concurrency = CORES + 2  # some wait for the server

    def __init__(self, address: str, card: Card, patience: float) -> None:
        self._address, self._card, self._patience = address, card, patience
        self._client = _connect(address)
        self._version: str | None = None
        self._has_answered = False

    def _infer(self, pixels: Pixels, version: str, deadline: float) -> Outputs | None:
        """None if that version is another network."""
        tensor = grpc.InferInput(INPUT, list(pixels.shape), "UINT8")
        tensor.set_data_from_numpy(pixels)
        try:
            answer = self._client.infer(TRITON_MODEL, [tensor], version, client_timeout=deadline)
        except InferenceServerException as error:
            if error.status() == "StatusCode.INVALID_ARGUMENT":  # it takes other pixels
                return None
            raise
        identity = answer.as_numpy(IDENTITY)
        if identity is None or (identity != identity_of(self._card)).any():
            return None
        return Outputs.of({name: answer.as_numpy(name) for name in Outputs._fields})

    def _attempt(self, pixels: Pixels, deadline: float) -> Outputs:
        if self._version and (outputs := self._infer(pixels, self._version, deadline)):
            return outputs
        held = self._client.get_model_metadata(TRITON_MODEL, client_timeout=_CHECK_DEADLINE)
        for version in sorted(held.versions, key=int, reverse=True):
            if outputs := self._infer(pixels, version, deadline):
                self._version, self._has_answered = version, True
                return outputs
        raise ModelMismatch(
            f"Triton at {self._address} holds another model than {self._card.name} "
            f"{self._card.version}. Give --model the bundle that was exported, or export this "
            "one with `bonemark export --to triton`."
        )

    def _call(self, pixels: Pixels, deadline: float, patience: float) -> Outputs:
        give_up, pause = time.monotonic() + patience, 0.05
        while True:
            try:
                return self._attempt(pixels, deadline)
            except InferenceServerException as error:
                self._version = None
                if error.status() not in _PASSING or time.monotonic() + pause > give_up:
                    raise TritonUnavailable(
                        f"Triton at {self._address} does not answer for model `{TRITON_MODEL}` "
                        f"({error.message()}). Check that it runs and that this is its gRPC port."
                    ) from error
            time.sleep(pause)
            pause = min(2 * pause, 1)

    def run(self, pixels: Pixels) -> Outputs:
        """Score `[N, height, width]` pixels, waiting out a restart of the server."""
        # A server that has answered is worth waiting for; a wrong address is not.
        return self._call(pixels, DEADLINE, self._patience if self._has_answered else 0.2)

    def check(self) -> None:
        """Raise `TritonUnavailable` or `ModelMismatch` if the server cannot answer now."""
        self._call(np.zeros((1, *self._card.input_size), np.uint8), _CHECK_DEADLINE, 0)
