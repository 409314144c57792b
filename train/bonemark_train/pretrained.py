"""ImageNet weights from the Hugging Face Hub, downloaded once."""

from pathlib import Path
from typing import Any

import keras
import keras_hub
import numpy as np
from huggingface_hub import snapshot_download
from huggingface_hub.errors import LocalEntryNotFoundError
from numpy.typing import NDArray

from bonemark.errors import DataError
from bonemark.photograph import Size

_FILES = ["config.json", "model.safetensors"]


def weights_folder(repository: str) -> str:
    # The cache comes first, so that training offline does not wait for a time-out.
    for offline in (True, False):
        try:
            folder = snapshot_download(repository, allow_patterns=_FILES, local_files_only=offline)
        except (LocalEntryNotFoundError, OSError):
            continue
        if all(Path(folder, name).exists() for name in _FILES):
            return folder
    raise DataError(
        f"The pretrained weights {repository} could not be downloaded from huggingface.co. "
        "Run this once with a connection; after that they are cached."
    )


def backbone(repository: str, size: Size) -> keras.Model:
    return keras_hub.models.Backbone.from_preset(weights_folder(repository), image_shape=(*size, 3))


def batches(items: NDArray[Any], size: int) -> list[NDArray[Any]]:
    """A last item joins the batch before it: oneDNN can take minutes over a batch of one."""
    return np.split(items, range(size, len(items) - 1, size))


def predict(
    model: keras.Model, inputs: NDArray[np.generic], batch: int = 32
) -> NDArray[np.float32]:
    """Like `model.predict`, without the data pipeline that it builds on every call."""
    return np.concatenate([model.predict_on_batch(part) for part in batches(inputs, batch)])
