"""The one way from a file's bytes to the pixels that a network sees."""

from bonemark.photograph.grey import Size
from bonemark.photograph.limits import MAX_BYTES, MAX_PIXELS, MIN_SIDE
from bonemark.photograph.pixels import (
    DEFAULT_SIZE,
    PREPROCESSING_VERSION,
    Pixels,
    grey_to_pixels,
    to_picture,
    to_pixels,
)
from bonemark.photograph.region import Region

__all__ = [
    "DEFAULT_SIZE",
    "MAX_BYTES",
    "MAX_PIXELS",
    "MIN_SIDE",
    "PREPROCESSING_VERSION",
    "Pixels",
    "Region",
    "Size",
    "grey_to_pixels",
    "to_picture",
    "to_pixels",
]
