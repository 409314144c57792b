import io
import struct
import zlib

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from bonemark import PhotographError
from bonemark.photograph import to_pixels
from bonemark.photograph.webp import declared_pixels
from tests.support import encode, mark

GREY = mark()
LEVELS = np.asarray(GREY).astype(np.uint16)
RGB = np.dstack([LEVELS] * 3)
THUMBNAIL = GREY.resize((128, 32))


def tiff(*pages, **options):
    file = io.BytesIO()
    with tifffile.TiffWriter(file, byteorder=options.pop("byteorder", "<")) as writer:
        for page in pages:
            writer.write(np.asarray(page), **options)
    return file.getvalue()


def png(width, height, depth=8, colour=0, rows=b""):
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, colour, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def png_48(samples):
    return png(*GREY.size, 16, 2, b"".join(b"\0" + row.astype(">u2").tobytes() for row in samples))


def with_margin(mode="RGBA"):
    canvas = Image.new("RGBA", (500, 700), (255, 0, 0, 0))
    canvas.paste(GREY.convert("RGBA"), (30, 200))
    return canvas.convert(mode)


def stored_turned(orientation, kind, image=GREY, **options):
    exif = Image.Exif()
    exif[274] = {6: 8, 8: 6}.get(orientation, orientation)  # the turn that undoes it
    stored = ImageOps.exif_transpose(Image.open(io.BytesIO(encode(image, exif=exif))))
    exif[274] = orientation
    return encode(stored, kind, exif=exif.tobytes(), **options)


EXACT = {
    "bmp": lambda: encode(GREY.convert("RGB"), "BMP"),
    "gif": lambda: encode(GREY, "GIF"),
    "lossless webp": lambda: encode(GREY, "WEBP", lossless=True),
    "lzw": lambda: encode(GREY, "TIFF", compression="tiff_lzw"),
    "thumbnail last": lambda: tiff(GREY, THUMBNAIL),
    "thumbnail first": lambda: tiff(THUMBNAIL, GREY),
    "pyramid": lambda: tiff(GREY, GREY.reduce(2), GREY.reduce(4)),
    "16-bit png": lambda: encode(Image.fromarray(LEVELS * 257)),
    "16-bit big-endian tiff": lambda: tiff(LEVELS * 257, byteorder=">"),
    "16-bit white is zero": lambda: tiff(65535 - LEVELS * 257, photometric="miniswhite"),
    "12-bit png": lambda: encode(Image.fromarray(LEVELS * 16)),
    "14-bit tiff": lambda: tiff(LEVELS * 64),
    "16-bit colour png": lambda: png_48(RGB * 257),
    "16-bit colour tiff": lambda: tiff(RGB * 257),
    "12-bit colour png": lambda: png_48(RGB * 16),
    "12-bit colour tiff": lambda: tiff(RGB * 16),
    "12-bit colour big-endian": lambda: tiff(RGB * 16, byteorder=">"),
    "12-bit colour deflated": lambda: tiff(RGB * 16, compression="zlib", predictor=True),
    "12-bit colour in planes": lambda: tiff(
        np.stack([LEVELS * 16] * 3), photometric="rgb", planarconfig="separate"
    ),
    "12-bit colour with alpha": lambda: tiff(np.dstack([RGB * 16, LEVELS * 0 + 65535])),
    "float": lambda: tiff(LEVELS.astype("f") / 255),
    "palette": lambda: encode(GREY.convert("RGB").quantize(256)),
    "opaque alpha": lambda: encode(GREY.convert("RGBA")),
    "transparent margin": lambda: encode(with_margin()),
    "grey with a transparent margin": lambda: encode(with_margin("LA")),
    "upright": lambda: encode(GREY.transpose(Image.Transpose.ROTATE_270)),
    **{
        f"{kind} orientation {o}": lambda o=o, kind=kind: stored_turned(o, kind)
        for o in range(2, 9)
        for kind in ("PNG", "TIFF")
    },
}
LOSSY = {
    "jpeg": lambda: encode(GREY, "JPEG", quality=95),
    "progressive": lambda: encode(GREY.convert("RGB"), "JPEG", quality=95, progressive=True),
    "cmyk": lambda: encode(GREY.convert("CMYK"), "JPEG", quality=95),
    "multi-picture": lambda: encode(
        GREY.convert("RGB"), "MPO", quality=95, save_all=True, append_images=[mark("tooth")]
    ),
    "turned jpeg": lambda: stored_turned(6, "JPEG", quality=95),
    "webp": lambda: encode(GREY, "WEBP", quality=95),
    "heic": lambda: encode(GREY.convert("RGB"), "HEIF", quality=90),
    "turned heic": lambda: stored_turned(6, "HEIF", GREY.convert("RGB"), quality=90),
    "avif": lambda: encode(GREY, "AVIF", quality=95),
}


@pytest.mark.parametrize("kind", EXACT)
def test_lossless_files_give_their_twins_pixels(kind):
    np.testing.assert_array_equal(to_pixels(EXACT[kind]()), to_pixels(encode(GREY)))


@pytest.mark.parametrize("kind", LOSSY)
def test_lossy_files_give_their_twins_answer(kind, classifier):
    data, twin = LOSSY[kind](), encode(GREY)
    assert np.abs(to_pixels(data).astype(int) - to_pixels(twin)).mean() < 1
    expected = classifier.classify(twin)["probabilities"]
    assert classifier.classify(data)["probabilities"] == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("size", [(2563, 1921), (1543, 3001)])
def test_a_jpeg_decoded_at_reduced_size_matches_its_full_decode(size):
    jpeg = encode(GREY.resize(size), "JPEG")
    twin = encode(Image.open(io.BytesIO(jpeg)), "BMP")
    assert np.abs(to_pixels(jpeg).astype(int) - to_pixels(twin)).max() <= 1


def test_a_white_label_does_not_darken_12_bit_data():
    deep, twin = LEVELS * 16, LEVELS.astype(np.uint8)
    deep[:4, :40], twin[:4, :40] = 65535, 255
    np.testing.assert_array_equal(to_pixels(tiff(deep)), to_pixels(tiff(twin)))


@given(st.integers(32, 6000), st.integers(32, 200), st.booleans())
def test_the_preprocessing_versions_differ_only_in_rounding(long, short, tall):
    noise = np.random.default_rng(long).integers(-20, 20, (short, long))
    grey = (np.asarray(GREY.resize((long, short))) + noise).clip(0, 255).astype(np.uint8)
    data = encode(Image.fromarray(grey.T if tall else grey), "BMP")
    gap = np.abs(to_pixels(data, version=1).astype(int) - to_pixels(data, version=2))
    assert gap.max() <= 2
    assert gap.mean() < 0.05


def test_resizing_is_antialiased():
    stripes = Image.fromarray(np.tile(np.uint8([0, 255]), (200, 333)))
    assert np.ptp(to_pixels(encode(stripes))[:, 2:-2]) < 4


def test_transparent_corners_take_the_marks_grey():
    tilted = Image.new("RGBA", (300, 80), (90, 90, 90, 255)).rotate(10, expand=True)
    assert set(to_pixels(encode(tilted)).flat) == {90}


REFUSED = {
    "no bytes": ("empty", lambda: b""),
    "all transparent": ("empty", lambda: encode(Image.new("RGBA", (99, 99)))),
    "text": ("not_an_image", lambda: b"path,label\n"),
    "postscript": ("not_an_image", lambda: encode(GREY, "EPS")),
    "stack": ("multiple_pages", lambda: tiff(GREY, mark("tooth"))),
    "animation": (
        "multiple_pages",
        lambda: encode(GREY, save_all=True, append_images=[mark("tooth")]),
    ),
    "czi": ("proprietary_format", lambda: b"ZISRAWFILE" + bytes(99)),
    "lif": ("proprietary_format", lambda: b"\x70\0\0\0\x10\x02\0\0\x2a" + bytes(99)),
    "nd2": ("proprietary_format", lambda: b"\xda\xce\xbe\x0a" + bytes(99)),
    "raw with a preview": ("proprietary_format", lambda: tiff(GREY, subfiletype=1)),
    "faint compressed planes": (
        "unsupported_format",
        lambda: tiff(
            np.stack([LEVELS] * 3), photometric="rgb", planarconfig="separate", compression="zlib"
        ),
    ),
    "sliver": ("too_small", lambda: encode(GREY.resize((400, 31)))),
    "huge header": ("too_large", lambda: png(12_000, 11_000)),
    "absurd header": ("too_large", lambda: png(10**6, 10**6)),
    **{
        f"half a {kind}": ("truncated", lambda k=kind: (d := encode(GREY, k))[: len(d) // 2])
        for kind in ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "HEIF")
    },
}


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("kind", REFUSED)
def test_refusals_name_the_cause(kind):
    code, make = REFUSED[kind]
    with pytest.raises(PhotographError) as refusal:
        to_pixels(make())
    assert refusal.value.code == code


@given(st.integers(1, 5000), st.integers(1, 9), st.sampled_from(["lossy", "lossless", "exif"]))
def test_a_webps_size_is_known_before_it_is_opened(long, short, kind):
    options = {"lossless": kind == "lossless", "exif": b"MM\0*" if kind == "exif" else b""}
    for size in ((long, short), (short, long)):
        assert declared_pixels(encode(Image.new("RGB", size), "WEBP", **options)) == long * short


@pytest.mark.parametrize("scale", [16, 16.0, 1 / 255])
def test_deep_pictures_of_several_strips_give_their_twins_pixels(scale):
    twin = np.array(GREY.resize((2100, 1100)))
    twin[0, :2] = 0, 255
    deep = (twin.astype(int) * scale).astype("u2" if isinstance(scale, int) else "f4")
    kinds = [deep, np.dstack([deep] * 3)] if isinstance(scale, int) else [deep]
    for samples in kinds:
        np.testing.assert_array_equal(to_pixels(tiff(samples)), to_pixels(tiff(twin)))


@pytest.mark.filterwarnings("error")
def test_a_stitched_frame_is_within_the_limits():
    assert set(to_pixels(encode(Image.new("L", (12_000, 9_000), 70), "JPEG")).flat) == {70}


@given(st.integers(32, 300), st.integers(32, 300), st.sampled_from([(64, 64), (80, 400)]))
def test_a_quarter_turn_changes_nothing_but_a_flip(width, height, size):
    picture = GREY.resize((width + height, height))
    plain = to_pixels(encode(picture), size)
    turned = to_pixels(encode(picture.transpose(Image.Transpose.ROTATE_90)), size)
    assert plain.shape == size
    assert np.abs(plain[::-1, ::-1].astype(int) - turned).max() <= 1
