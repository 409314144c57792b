"""How small and how large a photograph may be."""

from bonemark.errors import PhotographError

MIN_SIDE = 32
MAX_PIXELS = 120_000_000
MAX_BYTES = 750_000_000  # holds MAX_PIXELS as uncompressed 16-bit colour


def too_many_pixels() -> PhotographError:
    return PhotographError(
        "too_large",
        f"The picture has more than {MAX_PIXELS // 10**6} megapixels. "
        "Crop it to the mark, or scale it down.",
    )


def check_length(length: int) -> None:
    if length == 0:
        raise PhotographError("empty", "The file is empty. Copy or export the photograph again.")
    if length > MAX_BYTES:
        raise PhotographError(
            "too_large",
            f"The file is larger than {MAX_BYTES // 10**6} MB. "
            "Crop it to the mark, or save it with compression.",
        )


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise too_many_pixels()
    if min(width, height) < MIN_SIDE:
        raise PhotographError(
            "too_small",
            f"The visible picture is {width}×{height} pixels, too small to hold a mark. "
            f"Use the original photograph, with at least {MIN_SIDE} pixels on each side.",
        )
