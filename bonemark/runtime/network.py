"""Where the network runs: the interface, and the names in a bundle's graph."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from bonemark.model.card import Card
from bonemark.photograph import Pixels

INPUT = "pixels"
EMBEDDING = "embedding"  # an output that only explanations ask for
IDENTITY = "identity"  # in a Triton repository: the bundle's hash, with every answer
TRITON_MODEL, TRITON_BATCH = "bonemark", 64


def identity_of(card: Card) -> NDArray[np.int32]:
    """A bundle's hash as the `[1, 8]` integers that Triton sends with each answer."""
    return np.frombuffer(bytes.fromhex(card.model_sha256), ">i4").astype(np.int32)[None]


class Outputs(NamedTuple):
    """A graph's outputs, under the names that they have in it."""

    probabilities: NDArray[np.float32]  # [N, classes]
    novelty: NDArray[np.float32]  # [N, 1]: distance from the training marks
    bareness: NDArray[np.float32]  # [N, 1]: the log odds that the bone has no mark

    @classmethod
    def of(cls, named: Mapping[str, NDArray[np.float32] | None]) -> Self:
        """From outputs by name. A graph that has no `bareness` takes nothing for bare bone."""
        given = {name: array for name in cls._fields if (array := named.get(name)) is not None}
        return cls(**{"bareness": np.zeros_like(given["novelty"])} | given)


class Network(Protocol):
    """Something that runs a bundle's graph."""

    batch_size: int
    """The most pictures worth giving to one call."""
    concurrency: int
    """How many threads are worth having, if each reads pictures and then calls `run`."""

    def check(self) -> None:
        """Raise if `run` would."""

    def run(self, pixels: Pixels) -> Outputs:
        """Score `[N, height, width]` pixels. Safe to call from several threads."""
