"""Recognise a file by its content and find the one picture in it, from headers alone."""

import io
import re

from PIL import ExifTags, Image, ImageFile, TiffImagePlugin, UnidentifiedImageError
from pillow_heif import register_heif_opener

from bonemark.errors import PhotographError
from bonemark.photograph import webp
from bonemark.photograph.limits import MAX_PIXELS, check_length, check_size

register_heif_opener(depth_images=False, aux_images=False, thumbnails=False)
# Pillow's own guard starts to complain below a stitched frame.
if Image.MAX_IMAGE_PIXELS:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)

HEADER_LENGTH = 32
# Only these decoders ever see a user's bytes; others in Pillow start outside programs.
_READABLE = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "BMP": rb"BM.{4}\0\0",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "WEBP": rb"RIFF.{4}WEBP",
    "GIF": rb"GIF8[79]a",
    "AVIF": rb".{4}ftypavi[fs]",
    "HEIF": rb".{4}ftyp(?:he[iv]|m[is]f1)",
}
PHOTOGRAPH_HEADER = re.compile(b"^(" + b"|".join(_READABLE.values()) + b")", re.S)
_PROPRIETARY = {
    "a Zeiss CZI file": rb"ZISRAW",
    "a Leica LIF file": rb"\x70\0\0\0.{4}\x2a",
    "a Nikon ND2 file": rb"\xda\xce\xbe\x0a",
    "an Olympus OIR file": rb"OLYMPUSRAW",
    "a Keyence VK file": rb"VK[467]",
    "an Alicona AL3D file": rb"AliconaImaging",
    "a camera's raw file": rb"II\*\0.{4}CR|.{4}ftypcrx|IIR[OS]|IIU\0|FUJIFILM",
    "a Zeiss ZVI or Olympus OIB file, or an Office document": rb"\xd0\xcf\x11\xe0",
}
_KINDS, _STARTS = zip(*(_PROPRIETARY | _READABLE).items(), strict=True)
_ANY_KIND = re.compile(b"|".join(b"(%s)" % start for start in _STARTS), re.S)
# A page with at most this share of the largest page's area is a thumbnail or a pyramid level.
_PREVIEW_SHARE = 0.3
_MAX_PAGES = 32


def _recognise(data: bytes) -> str | None:
    """The proprietary kinds come first, since some of them start as a TIFF does."""
    match = _ANY_KIND.match(data)
    return _KINDS[match.lastindex - 1] if match and match.lastindex else None


def damaged() -> PhotographError:
    return PhotographError(
        "truncated", "The file is truncated or damaged. Copy or export the photograph again."
    )


def _proprietary(kind: str) -> PhotographError:
    return PhotographError(
        "proprietary_format",
        f"This is {kind}, a proprietary format. "
        "Export one frame as TIFF or PNG from the microscope's or camera's software, or Fiji.",
    )


def _is_marked_preview(image: Image.Image) -> bool:
    return isinstance(image, TiffImagePlugin.TiffImageFile) and bool(
        image.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & 1
    )


def _seek_full_page(image: ImageFile.ImageFile) -> None:
    """Go to the only full-size page; a thumbnail may come before or after it."""
    areas = {}
    for page in range(_MAX_PAGES):
        try:
            image.seek(page)
        except EOFError:
            break
        if not _is_marked_preview(image):
            areas[page] = image.width * image.height
    if not areas:
        raise _proprietary("a raw file that opens only as a preview")
    full = [page for page, area in areas.items() if area > _PREVIEW_SHARE * max(areas.values())]
    if len(full) > 1:
        raise _several_pages()
    image.seek(full[0])


def _several_pages() -> PhotographError:
    return PhotographError(
        "multiple_pages",
        "The file is a stack of several full pages or frames. "
        "Save the sharpest one, or a focus-stacked merge, as a single picture.",
    )


def open_picture(data: bytes) -> ImageFile.ImageFile:
    """The file's picture, within the limits and not yet decoded."""
    check_length(len(data))
    name = _recognise(data)
    if name is None:
        raise PhotographError(
            "not_an_image",
            "The file is not an image that Bonemark reads. "
            "Save the photograph as JPEG, PNG, TIFF, BMP, WebP or HEIC.",
        )
    if name in _PROPRIETARY:
        raise _proprietary(name)
    try:
        file = io.BytesIO(data)
        image = webp.Still(file) if name == "WEBP" else Image.open(file, formats=[name])
    except UnidentifiedImageError as error:
        raise PhotographError(
            "truncated",
            f"The file starts as {name} but is truncated, damaged or of a rare kind. "
            "Copy it again, or export it as an 8-bit or 16-bit PNG.",
        ) from error
    if name in ("TIFF", "HEIF"):
        _seek_full_page(image)
    # A phone's JPEG carries previews and gain maps after the photograph itself.
    elif name != "JPEG" and getattr(image, "is_animated", False):
        raise _several_pages()
    check_size(*image.size)
    return image
