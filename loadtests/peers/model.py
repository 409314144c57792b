"""What a competent user would write around an ONNX model: plain Pillow, one thread a worker."""

import io
import os

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from PIL import Image

WORKERS = int(os.environ["PEER_WORKERS"])


def decode(content: bytes) -> NDArray[np.uint8]:
    return np.asarray(Image.open(io.BytesIO(content)).convert("L").resize((64, 64)))


class Model:
    def __init__(self) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = int(os.environ["PEER_THREADS"])
        self._session = onnxruntime.InferenceSession(os.environ["PEER_MODEL"], options)

    def __call__(self, pictures: list[NDArray[np.uint8]]) -> list[dict[str, list[float]]]:
        (rows,) = self._session.run(["probabilities"], {"pixels": np.stack(pictures)})
        return [{"probabilities": row} for row in rows.tolist()]
