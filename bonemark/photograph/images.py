"""The formats that Pillow decodes, and PIL images themselves."""

import io
import re
from collections.abc import Callable

import numpy as np
from PIL import ExifTags, Image, ImageFile
from pillow_heif import register_heif_opener

from bonemark.photograph import formats, webp
from bonemark.photograph.grey import Grey
from bonemark.photograph.limits import MAX_PIXELS, check_size, too_many_pixels
from bonemark.photograph.memory import MemoryBudget
from bonemark.photograph.samples import grey_of_array

register_heif_opener(depth_images=False, aux_images=False, thumbnails=False)
# Pillow's own guard starts to complain below a stitched frame.
if Image.MAX_IMAGE_PIXELS:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)

# EXIF in either byte order: its header, the entries with lower tags, and then orientation 1.
_UPRIGHT = re.compile(
    b"Exif\0\0MM\0[*]\0\0\0\x08..(?:\1[\0-\x11].{10})*\1\x12\0\3\0\0\0\1\0\1"
    b"|Exif\0\0II[*]\0\x08\0\0\0..(?:[\0-\x11]\1.{10})*\x12\1\3\0\1\0\0\0\1\0",
    re.S,
)


def orientation_in(read_exif: Callable[[], Image.Exif]) -> int:
    """The EXIF orientation. A picture whose EXIF is unreadable stays as it is stored."""
    try:
        return int(read_exif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Pillow reports bad EXIF with a dozen exception types
        return 1


def orientation_of_metadata(exif: bytes, xmp: bytes) -> int:
    """The orientation in a block of EXIF, or else in one of XMP. Either may be empty."""
    if _UPRIGHT.match(exif):  # the usual case, on which Pillow spends 3% of a crop's time
        return 1
    holder = Image.Image()
    holder.info = {"exif": exif, "xmp": xmp}
    return orientation_in(holder.getexif)


def _opaque(alpha: Image.Image) -> Image.Image | None:
    faintest, strongest = np.ravel(alpha.getextrema()).tolist()
    half = strongest // 2
    return None if faintest > half else alpha.point(lambda opacity: 255 * (opacity > half))


def grey_of_image(image: Image.Image, *, close: bool = False) -> Grey:
    """With `close`, the image's memory is given back as soon as it is no longer needed."""
    image.load()
    orientation = orientation_in(image.getexif)  # after loading, which turns a TIFF upright
    if image.mode[0] in "IF":
        return grey_of_array(np.asarray(image), orientation)
    alpha = None
    if image.has_transparency_data:
        both = image if image.mode in ("RGBA", "LA") else image.convert("RGBA")
        grey, alpha = both.convert("L"), both.getchannel("A")
    elif image.mode == "L" and close:
        return Grey.of(image, None, orientation)
    else:
        grey = image.getchannel("L") if image.mode == "LAB" else image.convert("L")
    if close:
        image.close()
    return Grey.of(grey, alpha and _opaque(alpha), orientation)


def _seek_full_page(image: ImageFile.ImageFile) -> None:
    areas = {}
    for page in range(min(getattr(image, "n_frames", 1), formats.MAX_PAGES)):
        image.seek(page)
        areas[page] = image.width * image.height
    first, *others = formats.full_pages(areas)
    if others:
        raise formats.several_pages()
    image.seek(first)


def open_image(data: bytes, kind: str) -> ImageFile.ImageFile:
    """The file's one picture, within the limits and not yet decoded."""
    file = io.BytesIO(data)
    image = webp.Still(file) if kind == "WEBP" else Image.open(file, formats=[kind])
    if kind == "HEIF":
        _seek_full_page(image)
    # A phone's JPEG carries previews and gain maps after the photograph itself.
    elif kind != "JPEG" and getattr(image, "is_animated", False):
        raise formats.several_pages()
    check_size(*image.size)
    return image


def decode(data: bytes, kind: str, memory: MemoryBudget) -> Grey:
    """Any format of 8 bits that Pillow reads whole."""
    image = open_image(data, kind)
    with memory.for_decoding(image.width * image.height):
        return grey_of_image(image, close=True)


def decode_avif(data: bytes, memory: MemoryBudget) -> Grey:
    """libavif refuses a file over its EXIF, which can be hidden: the turn is stored elsewhere."""
    try:
        return decode(data, "AVIF", memory)
    except ValueError:
        return decode(data.replace(b"Exif", b"skip", 1), "AVIF", memory)


def decode_webp(data: bytes, memory: MemoryBudget) -> Grey:
    """Its memory is asked for before it is opened, since opening already takes it."""
    if (pixels := webp.declared_pixels(data)) > MAX_PIXELS:
        raise too_many_pixels()
    with memory.for_decoding(pixels):
        return grey_of_image(open_image(webp.without_broken_tail(data), "WEBP"), close=True)
