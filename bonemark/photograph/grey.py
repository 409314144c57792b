"""Decode a photograph to one grey channel, within the memory budget."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageFile, ImageStat

from bonemark.budget import Budget
from bonemark.errors import BonemarkError, PhotographError
from bonemark.photograph import webp
from bonemark.photograph.depth import decode
from bonemark.photograph.formats import damaged, open_picture
from bonemark.photograph.limits import MAX_PIXELS, check_size, too_many_pixels

Size = tuple[int, int]  # height, width; with the long side horizontal

_DECODING = Budget("pixels", MAX_PIXELS, free_below=13_000_000)
_JPEG_PIECE = 1 << 22  # after each, the decoder waits for the interpreter
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class Stored(NamedTuple):
    """A picture as the file has it, before it is turned upright."""

    image: Image.Image
    extent: tuple[float, float]
    """Its width and height; a reduced JPEG's last row and column are only partly covered."""
    orientation: int = 1
    reduced_by: float = 1

    @property
    def sideways(self) -> bool:
        return self.orientation in (5, 6, 7, 8)

    def turn(self, image: Image.Image) -> Image.Image:
        return image.transpose(_TURNS[self.orientation]) if self.orientation in _TURNS else image


def _visible(image: Image.Image, *, crop: bool) -> Image.Image:
    """What is transparent takes the mean grey of the rest, or is cropped away."""
    if image.mode not in ("RGBA", "LA"):  # a palette, or one colour that stands for none
        image = image.convert("RGBA")
    grey, alpha = image.convert("L"), image.getchannel("A")
    image.close()
    if alpha.getextrema() == (255, 255):
        return grey
    half = int(np.max(alpha.getextrema())) // 2
    alpha = alpha.point(lambda opacity: 255 * (opacity > half))
    if (box := alpha.getbbox()) is None:
        raise PhotographError(
            "empty", "The picture is wholly transparent. Save it again without transparency."
        )
    if crop:
        grey, alpha = grey.crop(box), alpha.crop(box)
        check_size(*grey.size)
    background = Image.new("L", grey.size, round(ImageStat.Stat(grey, alpha).mean[0]))
    background.paste(grey, mask=alpha)
    return background


def _grey(opened: ImageFile.ImageFile, data: bytes, *, crop: bool) -> tuple[Image.Image, int]:
    image = decode(opened, data)
    image.load()
    # Asked after loading, since a TIFF turns itself upright as it loads.
    orientation = opened.getexif().get(ExifTags.Base.Orientation, 1)
    if image.has_transparency_data:
        return _visible(image, crop=crop), orientation
    if image.mode == "L":
        return image, orientation
    grey = image.getchannel("L") if image.mode == "LAB" else image.convert("L")
    image.close()
    return grey, orientation


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except (BonemarkError, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise too_many_pixels() from error
    except Exception as error:  # Pillow's decoders report damage with a dozen exception types
        raise damaged() from error


@contextmanager
def open_grey(data: bytes, least: Size | None, *, crop: bool = True) -> Iterator[Stored]:
    """A JPEG, which decodes faster at a fraction of its size, may shrink down to `least`."""
    if (canvas := webp.declared_pixels(data)) > MAX_PIXELS:
        raise too_many_pixels()
    with _DECODING.reserve(canvas):
        with _reporting_damage():
            opened = open_picture(data)
            width, height = opened.size
            wanted = least and (least[::-1] if width >= height else least)
            if drafted := opened.draft("L", wanted):
                opened.decodermaxblock = _JPEG_PIECE
        # A progressive JPEG holds all its coefficients, whatever size comes out.
        held = width * height if "progressive" in opened.info else opened.width * opened.height
        with _DECODING.reserve(0 if canvas else held):
            with _reporting_damage():
                grey, orientation = _grey(opened, data, crop=crop)
            extent = drafted[1][2:] if drafted else grey.size
            yield Stored(grey, extent, orientation, width / extent[0] if drafted else 1)
