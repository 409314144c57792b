import sys
from pathlib import Path

import numpy as np
import tritonclient.grpc as triton

from bonemark.photograph import to_pixels

address, *paths = sys.argv[1:]  # at most 64 photographs a call
pixels = np.stack([to_pixels(Path(path).read_bytes()) for path in paths])
tensor = triton.InferInput("pixels", list(pixels.shape), "UINT8").set_data_from_numpy(pixels)
answer = triton.InferenceServerClient(address).infer("bonemark", [tensor], client_timeout=10)
print(answer.as_numpy("probabilities").tolist())
