"""The frozen part of the network: pixels in, pooled features out.

A residual network (He et al. 2016) is cut in the middle. Its stages up to there describe texture,
which is what tells marks apart; the later ones describe ImageNet's objects.
"""

import keras
import numpy as np
from keras import KerasTensor as Tensor
from keras import ops
from numpy.typing import NDArray

from bonemark.network import INPUT
from bonemark.photograph import Pixels, Size
from bonemark_export.packing import on_byte_grid
from bonemark_train import pretrained

PRETRAINED = "timm/resnet18.a1_in1k"
_STAGES = ("stack1_block1_out", "stack2_block0_out")  # strides 8 and 16
# The last features measure sharpness. They may mark a picture as unfamiliar, but never choose
# its class: focus is known to give classes away.
SHARPNESS = 4

Features = NDArray[np.float32]


def _brighter_half_first(grey: Tensor, axis: int) -> Tensor:
    """Mirror a picture so that it and its mirror image come out the same."""
    half = grey.shape[axis] // 2
    signs = np.r_[np.ones(half), np.zeros(grey.shape[axis] % 2), -np.ones(half)].astype("f")
    # A sum of whole numbers, so every runtime takes the same decision.
    lead = ops.sum(grey * (signs[:, None] if axis == 1 else signs), axis=(1, 2), keepdims=True)
    keep = ops.clip(lead, 0, 1)
    mirrored = ops.take(grey, np.arange(grey.shape[axis])[::-1].astype("int32"), axis=axis)
    return keep * grey + (1 - keep) * mirrored


def _standardised(grey: Tensor) -> Tensor:
    """Each picture on its own scale: in real sets, brightness alone gives the class away."""
    centred = grey - ops.mean(grey, axis=(1, 2), keepdims=True)
    return centred / ops.sqrt(ops.mean(centred * centred, axis=(1, 2), keepdims=True) + 0.01)


def _sharpness(grey: Tensor) -> Tensor:
    across, along = grey[:, 1:] - grey[:, :-1], grey[:, :, 1:] - grey[:, :, :-1]
    changes = across, along, across[:, 1:] - across[:, :-1], along[:, :, 1:] - along[:, :, :-1]
    return ops.log(ops.stack([ops.mean(ops.abs(c), axis=(1, 2)) for c in changes], axis=1) + 1e-3)


def _trunk(size: Size) -> keras.Model:
    resnet = pretrained.backbone(PRETRAINED, size)
    stem = resnet.get_layer("conv1_conv")
    rest = keras.Model(stem.output, [resnet.get_layer(stage).output for stage in _STAGES])
    for layer in rest.layers:
        if isinstance(layer, keras.layers.Conv2D):
            # Rounded before the head is fitted, so that the bundle's one-byte weights are exact.
            layer.kernel.assign(on_byte_grid(ops.convert_to_numpy(layer.kernel), channel_axis=-1))
    # Grey in three equal channels is one channel under the summed filters, at a third of the cost.
    grey_stem = keras.layers.Conv2D(stem.filters, stem.kernel_size, stem.strides, use_bias=False)
    grey = keras.Input(size)
    standard = _standardised(grey)
    maps = rest(grey_stem(resnet.get_layer("conv1_pad")(ops.expand_dims(standard, -1))))
    grey_stem.kernel.assign(ops.sum(stem.kernel, axis=2, keepdims=True))
    pooled = [keras.layers.GlobalAveragePooling2D()(stage) for stage in maps]
    return keras.Model(grey, ops.concatenate([*pooled, _sharpness(standard)], axis=1))


class Extractor:
    def __init__(self, size: Size) -> None:
        self._trunk = _trunk(size)
        pixels = keras.Input(size, dtype="uint8", name=INPUT)
        grey = _brighter_half_first(_brighter_half_first(ops.cast(pixels, "float32"), 1), 2)
        # One pass gives the same answer for all four flips, where averaging them would take four.
        self.model = keras.Model(pixels, self._trunk(grey))

    def as_served(self, pixels: Pixels) -> Features:
        return pretrained.predict(self.model, pixels)

    def as_given(self, pixels: Pixels) -> Features:
        """Without the mirroring, so that the head can learn to ignore flips as well."""
        return pretrained.predict(self._trunk, pixels.astype(np.float32))
