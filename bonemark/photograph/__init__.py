"""The one way from a file's bytes to the pixels that a network sees."""

from bonemark.photograph.limits import MAX_BYTES, MAX_PIXELS, MIN_SIDE
from bonemark.photograph.pixels import (
    DEFAULT_SIZE,
    PREPROCESSING_VERSION,
    Pixels,
    Size,
    to_pixels,
)

__all__ = [
    "DEFAULT_SIZE",
    "MAX_BYTES",
    "MAX_PIXELS",
    "MIN_SIDE",
    "PREPROCESSING_VERSION",
    "Pixels",
    "Size",
    "to_pixels",
]
