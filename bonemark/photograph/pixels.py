"""Grey, upright, long side horizontal, resized."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from bonemark.photograph.grey import Size, Stored, open_grey
from bonemark.photograph.region import Region

Pixels = NDArray[np.uint8]

DEFAULT_SIZE: Size = (64, 64)
# Bundles record this. A change that moves the pixels needs a new number, beside the old way.
PREPROCESSING_VERSION = 1
# A JPEG decoder shrinks down to this multiple of the final size; antialiasing does the rest.
_HEADROOM = 3
_FILTER = Image.Resampling.BICUBIC


@contextmanager
def _mark(data: bytes, region: Region | None, least: Size | None, crop: bool) -> Iterator[Stored]:
    with open_grey(data, None if region else least, crop=crop and not region) as stored:
        if region:
            strip = region.cut(stored.turn(stored.image))
            stored = Stored(strip, strip.size)
        yield stored


def _resized(stored: Stored, size: Size) -> Pixels:
    grey, (width, height), (across, along) = stored.image, stored.extent, size
    tall = width > height if stored.sideways else height > width
    # Turning is cheaper after resizing. The long side shrinks first, however it is stored, so
    # that a turned photograph rounds to the same pixels.
    if tall != stored.sideways:
        grey = grey.resize((grey.width, along), _FILTER, (0, 0, grey.width, height))
        grey = grey.resize((across, along), _FILTER, (0, 0, width, along))
    else:
        grey = grey.resize((along, grey.height), _FILTER, (0, 0, width, grey.height))
        grey = grey.resize((along, across), _FILTER, (0, 0, along, height))
    grey = stored.turn(grey)
    return np.asarray(grey.transpose(Image.Transpose.ROTATE_90) if tall else grey)


def to_pixels(data: bytes, size: Size = DEFAULT_SIZE, region: Region | None = None) -> Pixels:
    """Turn a photograph's bytes into a grey array of `size`, or raise `PhotographError`."""
    with _mark(data, region, (_HEADROOM * size[0], _HEADROOM * size[1]), crop=True) as stored:
        return _resized(stored, size)


def grey_to_pixels(grey: Image.Image, size: Size) -> Pixels:
    """The same for a picture that `to_picture` gave."""
    return _resized(Stored(grey, grey.size), size)


def to_picture(
    data: bytes, longest: int | None = None, region: Region | None = None, *, crop: bool = True
) -> tuple[Image.Image, float]:
    """The grey, upright mark for people to look at, and how many times it was shrunk."""
    with _mark(data, region, (1, longest) if longest else None, crop) as stored:
        shrink = max(1, max(stored.extent) / longest) if longest else 1
        width, height = (max(1, round(side / shrink)) for side in stored.extent)
        small = stored.image.resize((width, height), _FILTER, (0, 0, *stored.extent), _HEADROOM)
        return stored.turn(small), stored.reduced_by * max(stored.extent) / max(width, height)
