"""Grey, upright, long side horizontal, resized."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pic_scale
from numpy.typing import NDArray
from PIL import Image

from bonemark.photograph.grey import Size, Stored, open_grey
from bonemark.photograph.region import Region

Pixels = NDArray[np.uint8]

DEFAULT_SIZE: Size = (64, 64)
# Bundles record this. A change that moves the pixels needs a new number, beside the old way.
# Version 2 shrinks the long side with vector instructions, which now and then round otherwise.
PREPROCESSING_VERSION = 2
# A JPEG decoder shrinks down to this multiple of the final size; antialiasing does the rest.
_HEADROOM = 3
_FILTER = Image.Resampling.BICUBIC
# Below this range pic-scale cuts its filter short, and above it its weights are too coarse.
_FAST_SHRINK = 4, 64


@contextmanager
def _mark(data: bytes, region: Region | None, least: Size | None, crop: bool) -> Iterator[Stored]:
    with open_grey(data, None if region else least, crop=crop and not region) as stored:
        if region:
            strip = region.cut(stored.turn(stored.image))
            stored = Stored(strip, strip.size)
        yield stored


def _shrunk(
    grey: Image.Image, size: tuple[int, int], extent: tuple[float, float], fast: bool
) -> Image.Image:
    """Along one side. Only Pillow can take a part of the last pixel."""
    times = grey.width * grey.height / (size[0] * size[1])
    if fast and extent == grey.size and _FAST_SHRINK[0] <= times <= _FAST_SHRINK[1]:
        shrunk: Image.Image = pic_scale.resize(grey, size, pic_scale.Resampling.BICUBIC)
        return shrunk
    return grey.resize(size, _FILTER, (0, 0, *extent))


def _resized(stored: Stored, size: Size, version: int) -> Pixels:
    grey, (width, height), (across, along) = stored.image, stored.extent, size
    tall = width > height if stored.sideways else height > width
    # Turning is cheaper after resizing. The long side shrinks first, however it is stored, so
    # that a turned photograph rounds alike.
    if tall != stored.sideways:
        grey = _shrunk(grey, (grey.width, along), (grey.width, height), version > 1)
        grey = grey.resize((across, along), _FILTER, (0, 0, width, along))
    else:
        grey = _shrunk(grey, (along, grey.height), (width, grey.height), version > 1)
        grey = grey.resize((along, across), _FILTER, (0, 0, along, height))
    grey = stored.turn(grey)
    return np.asarray(grey.transpose(Image.Transpose.ROTATE_90) if tall else grey)


def to_pixels(
    data: bytes,
    size: Size = DEFAULT_SIZE,
    region: Region | None = None,
    version: int = PREPROCESSING_VERSION,
) -> Pixels:
    """Turn a photograph's bytes into a grey array of `size`, or raise `PhotographError`."""
    with _mark(data, region, (_HEADROOM * size[0], _HEADROOM * size[1]), crop=True) as stored:
        return _resized(stored, size, version)


def grey_to_pixels(grey: Image.Image, size: Size, version: int) -> Pixels:
    """The same for a picture that `to_picture` gave."""
    return _resized(Stored(grey, grey.size), size, version)


def to_picture(
    data: bytes, longest: int | None = None, region: Region | None = None, *, crop: bool = True
) -> tuple[Image.Image, float]:
    """The grey, upright mark for people to look at, and how many times it was shrunk."""
    with _mark(data, region, (1, longest) if longest else None, crop) as stored:
        shrink = max(1, max(stored.extent) / longest) if longest else 1
        width, height = (max(1, round(side / shrink)) for side in stored.extent)
        small = stored.image.resize((width, height), _FILTER, (0, 0, *stored.extent), _HEADROOM)
        return stored.turn(small), stored.reduced_by * max(stored.extent) / max(width, height)
