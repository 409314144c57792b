"""Grey, upright, long side horizontal, resized."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageStat

from bonemark.errors import PhotographError
from bonemark.photograph.depth import decode
from bonemark.photograph.formats import damaged, open_picture
from bonemark.photograph.limits import check_size, too_many_pixels

Pixels = NDArray[np.uint8]
Size = tuple[int, int]  # height, width
Box = tuple[float, float, float, float]

DEFAULT_SIZE: Size = (64, 64)
# Bundles record this. A change that moves the pixels needs a new number, beside the old way.
PREPROCESSING_VERSION = 1
# A JPEG decoder shrinks down to this multiple of the final size; antialiasing does the rest.
_HEADROOM = 3
_FILTER = Image.Resampling.BICUBIC
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def _without_margin(image: Image.Image) -> Image.Image:
    """Grey, cropped to what is visible, with transparent corners filled by its mean."""
    if image.mode not in ("RGBA", "LA"):  # a palette, or one colour that stands for none
        image = image.convert("RGBA")
    grey, alpha = image.convert("L"), image.getchannel("A")
    if alpha.getextrema() == (255, 255):
        return grey
    half = int(np.max(alpha.getextrema())) // 2
    visible = alpha.point(lambda opacity: 255 * (opacity > half))
    box = visible.getbbox()
    if box is None:
        raise PhotographError(
            "empty", "The picture is wholly transparent. Save it again without transparency."
        )
    grey, visible = grey.crop(box), visible.crop(box)
    check_size(*grey.size)
    background = Image.new("L", grey.size, round(ImageStat.Stat(grey, visible).mean[0]))
    return Image.composite(grey, background, visible)


def _grey(image: Image.Image) -> Image.Image:
    if image.has_transparency_data:
        return _without_margin(image)
    if image.mode == "LAB":
        return image.getchannel("L")
    return image if image.mode == "L" else image.convert("L")


def _open_grey(data: bytes, size: Size | None) -> tuple[Image.Image, Box, int]:
    """The picture as stored, its exact extent, and its EXIF orientation."""
    opened = open_picture(data)
    # A JPEG decodes faster at a fraction of its size.
    least = (_HEADROOM * size[1], _HEADROOM * size[0]) if size else opened.size
    drafted = opened.draft("L", least if not size or opened.width >= opened.height else least[::-1])
    image = decode(opened, data)
    image.load()
    # Asked after loading, since a TIFF turns itself upright as it loads.
    orientation = opened.getexif().get(ExifTags.Base.Orientation, 1)
    grey = _grey(image)
    return grey, drafted[1] if drafted else (0, 0, *grey.size), orientation


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except (PhotographError, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise too_many_pixels() from error
    except Exception as error:  # Pillow's decoders report damage with a dozen exception types
        raise damaged() from error


def _turned(grey: Image.Image, orientation: int) -> Image.Image:
    return grey.transpose(_TURNS[orientation]) if orientation in _TURNS else grey


def to_pixels(data: bytes, size: Size = DEFAULT_SIZE) -> Pixels:
    """Turn a photograph's bytes into a grey array of `size`, or raise `PhotographError`."""
    with _reporting_damage():
        grey, (_, _, width, height), orientation = _open_grey(data, size)
    across, along = size
    sideways = orientation in (5, 6, 7, 8)
    tall = width > height if sideways else height > width
    # Turning is cheaper after resizing. The long side shrinks first, however it is stored, so
    # that a turned photograph rounds to the same pixels.
    if tall != sideways:
        grey = grey.resize((grey.width, along), _FILTER, (0, 0, grey.width, height))
        grey = grey.resize((across, along), _FILTER, (0, 0, width, along))
    else:
        grey = grey.resize((along, grey.height), _FILTER, (0, 0, width, grey.height))
        grey = grey.resize((along, across), _FILTER, (0, 0, along, height))
    grey = _turned(grey, orientation)
    return np.asarray(grey.transpose(Image.Transpose.ROTATE_90) if tall else grey)
