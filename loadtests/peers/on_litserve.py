import sys
from typing import Any

import litserve
from fastapi import Request

from loadtests.peers.model import WORKERS, Model, decode


class Api(litserve.LitAPI):  # type: ignore[misc]
    def setup(self, device: str) -> None:
        self.model = Model()

    def decode_request(self, request: Request) -> Any:
        return decode(request["file"].file.read())

    def batch(self, inputs: list[Any]) -> list[Any]:
        return inputs

    def predict(self, pictures: list[Any]) -> list[Any]:
        return self.model(pictures)


if __name__ == "__main__":
    api = Api(max_batch_size=16, batch_timeout=0.002, api_path="/v1/classify")
    server = litserve.LitServer(api, accelerator="cpu", workers_per_device=WORKERS)
    server.run("127.0.0.1", int(sys.argv[1]), 1, "warning", generate_client_file=False)
