import io
import struct
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

from bonemark import Classifier, PhotographError
from bonemark.photograph import to_pixels
from bonemark.photograph.images import orientation_of_metadata
from bonemark.photograph.webp import declared_pixels
from tests.support import STORED, encode, mark

GREY = mark()
LEVELS = np.asarray(GREY).astype(np.uint16)
RGB = np.dstack([LEVELS] * 3)
BYTES = np.asarray(GREY)
CHANNELS = np.stack([BYTES] * 3)
RAMP = np.arange(256, dtype=np.uint16) * 257
GREY_SAMPLES = {"photometric": "minisblack", "planarconfig": "contig"}
THUMBNAIL = GREY.resize((128, 32))


def tiff(*pages, **options):
    file = io.BytesIO()
    with tifffile.TiffWriter(file, byteorder=options.pop("byteorder", "<")) as writer:
        for page in pages:
            writer.write(np.asarray(page), **options)
    return file.getvalue()


def whole_tiff(samples, **options):
    tifffile.imwrite(file := io.BytesIO(), samples, **options)
    return file.getvalue()


def unused_alpha():
    image = GREY.convert("RGBA")
    image.putalpha(0)
    return image


def assert_same_but_stretched(pixels, twin):
    """The same picture to within rounding, over most of the 256 levels."""
    gain, offset = np.polyfit(twin.ravel(), pixels.ravel(), 1)
    assert gain >= 0.99
    assert np.abs((pixels - offset) / gain - twin).mean() < 0.4
    assert np.ptp(pixels) > 128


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
    "int8": lambda: tiff((LEVELS.astype(int) - 128).astype("i1")),
    "white is zero": lambda: tiff(~BYTES, photometric="miniswhite"),
    "planes": lambda: tiff(CHANNELS, photometric="rgb", planarconfig="separate"),
    "imagej channels": lambda: whole_tiff(CHANNELS, imagej=True, metadata={"axes": "CYX"}),
    "ome channels": lambda: whole_tiff(CHANNELS[:2], ome=True, metadata={"axes": "CYX"}),
    "tifffile channels": lambda: tiff(CHANNELS, photometric="minisblack", metadata={"axes": "CYX"}),
    "grey samples": lambda: tiff(np.dstack([BYTES] * 5), **GREY_SAMPLES),
    "dim palette": lambda: tiff(BYTES, colormap=[RAMP >> 8] * 3),
    "declared no-data": lambda: tiff(np.pad(BYTES, 20), extratags=[(42113, "s", 0, "0")]),
    "lerc": lambda: tiff(BYTES, compression="lerc"),
    "lerc palette": lambda: tiff(~BYTES, compression="lerc", colormap=[RAMP[::-1]] * 3),
    "jpeg 2000": lambda: encode(GREY.convert("RGB"), "JPEG2000"),
    "bare jpeg 2000": lambda: encode(GREY, "JPEG2000", no_jp2=True),
    "pgm": lambda: encode(GREY, "PPM"),
    "ppm": lambda: encode(GREY.convert("RGB"), "PPM"),
    "plain pgm": lambda: f"P2 # 9\n384 96\n255\n{' '.join(map(str, BYTES.flat))}\n".encode(),
    "colour png": lambda: encode(GREY.convert("RGB")),
    "a colour that stands for none": lambda: encode(with_margin("RGB"), transparency=(255, 0, 0)),
    **{
        f"{kind} with alpha of zero": lambda kind=kind: encode(unused_alpha(), kind)
        for kind in ("PNG", "TIFF", "JPEG2000")
    },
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
DEEP = {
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
    "12 bits packed": lambda: tiff(LEVELS * 16, bitspersample=12),
    "lossless jpeg": lambda: imagecodecs.jpeg8_encode(LEVELS * 16, lossless=True, bitspersample=16),
    "12-bit jpeg": lambda: imagecodecs.jpeg8_encode(LEVELS * 16, level=100, bitspersample=12),
    "pgm from windows": lambda: b"P5\r\n384 96\r\n65535\r\n" + LEVELS.astype(">u2").tobytes(),
    "a masked array": lambda: np.ma.masked_equal(np.pad(LEVELS, 9), 0),
    "half floats": lambda: tiff(LEVELS.astype("f2")),
    "an offset beyond single precision": lambda: tiff(LEVELS + np.uint32(2**31)),
    "faint compressed planes": lambda: tiff(
        np.stack([LEVELS] * 3), photometric="rgb", planarconfig="separate", compression="zlib"
    ),
    "faint grey and alpha": lambda: imagecodecs.png_encode(np.dstack([LEVELS, LEVELS * 0 + 999])),
    "inks": lambda: tiff(np.dstack([RGB * 0, 65535 - LEVELS * 257]), photometric="separated"),
    "12-bit colour jpeg 2000": lambda: imagecodecs.jpeg2k_encode(RGB * 16, reversible=True),
    "12-bit ppm": lambda: b"P6 384 96 65535\n" + (RGB * 16).astype(">u2").tobytes(),
    "a margin of no data": lambda: tiff(np.pad(LEVELS.astype("f"), 200, constant_values=-9999)),
    "a margin of nan": lambda: tiff(np.pad(LEVELS.astype("f"), 50, constant_values=np.nan)),
    "a saturated margin": lambda: tiff(np.pad(LEVELS * 16, 50, constant_values=65535)),
    "a margin of the largest float": lambda: tiff(
        np.pad(RGB.astype("f"), [(9, 9), (9, 9), (0, 0)], constant_values=-np.finfo("f").max)
    ),
    "deep and turned": lambda: tiff(np.rot90(LEVELS * 16), extratags=[(274, "H", 1, 6)]),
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


@pytest.mark.parametrize("kind", DEEP)
def test_deep_files_give_their_twins_pixels_over_the_whole_range(kind):
    assert_same_but_stretched(to_pixels(DEEP[kind]()), to_pixels(encode(GREY)))


def test_the_awkward_files_give_their_twins_answer(real_data):
    rows = Classifier(STORED / "bundle").classify_many(real_data / "awkward")
    assert len(rows) == 18
    for row in rows:
        assert row["probabilities"]["trampling"] == pytest.approx(0.94, abs=0.015), row["file"]


@st.composite
def random_forms(draw):
    kind = draw(st.sampled_from(["u2", "i2", "u4", "i4", "i8", "f4", "f8"]))
    gain = draw(st.floats(1e-6, 1e6) if kind[0] == "f" else st.integers(1, 60))
    offset = draw(st.integers(0 if kind[0] == "u" else -250, 250))
    samples = ((LEVELS.astype(float) + offset) * gain).astype(kind)
    strays = [np.nan, np.inf, -1e30] if kind[0] == "f" else [np.iinfo(kind).max]
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    samples.flat[rng.integers(samples.size, size=draw(st.integers(0, 6)))] = rng.choice(strays)
    options = {
        "byteorder": draw(st.sampled_from("<>")),
        "bigtiff": draw(st.booleans()),
        "compression": draw(st.sampled_from([None, "lzw", "zlib", "packbits", "zstd", "lzma"])),
        "tile": draw(st.sampled_from([None, (32, 48)])),
    }
    planes = np.stack([samples] * 3)
    layouts = [
        (samples, {}),
        (np.dstack(planes), {"photometric": "rgb"}),
        (planes, {"photometric": "rgb", "planarconfig": "separate"}),
        (planes, {"photometric": "minisblack", "metadata": {"axes": "CYX"}, "ome": kind != "i8"}),
    ]
    stored, layout = draw(st.sampled_from(layouts))
    return draw(st.sampled_from([whole_tiff(stored, **options, **layout), samples]))


@settings(max_examples=150)
@given(random_forms())
def test_one_picture_in_any_form_gives_one_answer(classifier, form):
    twin = classifier.classify(encode(GREY))
    assert_same_but_stretched(to_pixels(form), to_pixels(encode(GREY)))
    found = classifier.classify(form)
    assert found["status"] == twin["status"]
    assert found["probabilities"] == pytest.approx(twin["probabilities"], abs=0.02)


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
    deep = LEVELS * 16
    deep[:4, :40] = 65535
    assert_same_but_stretched(to_pixels(tiff(deep))[4:], to_pixels(encode(GREY))[4:])


def test_scattered_hot_pixels_leave_the_range_alone():
    deep, rng = LEVELS.copy(), np.random.default_rng(0)
    deep.flat[rng.integers(deep.size, size=40)] = rng.integers(300, 65535, 40)
    assert_same_but_stretched(to_pixels(tiff(deep)), to_pixels(encode(GREY)))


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


def claiming(width, height, samples):
    with tifffile.TiffFile(file := io.BytesIO(tiff(samples, photometric=None))) as opened:
        opened.pages[0].tags["ImageWidth"].overwrite(width)
        opened.pages[0].tags["ImageLength"].overwrite(height)
    return file.getvalue()


REFUSED = {
    "no bytes": ("empty", lambda: b""),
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
    **{
        f"{maker} stack in {axes}": (
            "multiple_pages",
            lambda m=maker, a=axes: whole_tiff(
                np.zeros((3,) * (len(a) - 2) + (40, 40), "u1"),
                photometric="minisblack",
                metadata={"axes": a},
                **{m: True},
            ),
        )
        for maker in ("imagej", "ome", "shaped")
        for axes in ("ZYX", "TYX", "ZCYX")
    },
    "stack under one header": (
        "multiple_pages",
        lambda: whole_tiff(CHANNELS, imagej=True, truncate=True, metadata={"axes": "ZYX"}),
    ),
    "complex": ("unsupported_format", lambda: tiff(LEVELS.astype("c8"))),
    "huge tiff": ("too_large", lambda: claiming(12_000, 11_000, LEVELS)),
    "huge once decoded": ("too_large", lambda: claiming(9000, 9000, RGB.astype("f8"))),
    "huge pgm": ("too_large", lambda: b"P5 12000 11000 255\n"),
    "sliver": ("too_small", lambda: encode(GREY.resize((400, 31)))),
    "huge header": ("too_large", lambda: png(12_000, 11_000)),
    "absurd header": ("too_large", lambda: png(10**6, 10**6)),
    **{
        f"half a {kind}": ("truncated", lambda k=kind: (d := encode(GREY, k))[: len(d) // 2])
        for kind in ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "HEIF", "JPEG2000", "PPM", "GIF")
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
    twin[:30] = np.linspace(-9, 264, 2100).clip(0, 255)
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


@settings(derandomize=True, max_examples=200)
@given(
    st.sampled_from("<>"),
    st.none() | st.integers(1, 8),
    st.integers(1, 8),
    st.dictionaries(st.sampled_from([256, 257, 259, 262, 273, 277, 296]), st.integers(0, 300)),
)
def test_exif_outranks_xmp_whatever_else_it_holds(order, in_exif, in_xmp, others):
    exif = Image.Exif()
    exif.endian = order
    exif.update(others | ({274: in_exif} if in_exif else {}))
    xmp = b'<x tiff:Orientation="%d"/>' % in_xmp

    assert orientation_of_metadata(exif.tobytes(), xmp) == (in_exif or in_xmp)
