from pathlib import Path
from typing import Any

import bentoml

from loadtests.peers.model import WORKERS, Model, decode


@bentoml.service(
    workers=WORKERS, logging={"access": {"enabled": False}}, metrics={"enabled": False}
)
class Service:
    def __init__(self) -> None:
        self.model = Model()

    @bentoml.api(route="/v1/classify", batchable=True, max_batch_size=16, max_latency_ms=30_000)  # type: ignore[untyped-decorator]
    def classify(self, file: list[Path]) -> list[dict[str, Any]]:
        return self.model([decode(path.read_bytes()) for path in file])
