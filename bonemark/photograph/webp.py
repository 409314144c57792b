"""WebP, whose decoder in Pillow takes two whole canvases as soon as the file is opened."""

from PIL.WebPImagePlugin import WebPImageFile


def declared_pixels(data: bytes) -> int:
    """From the header of any of WebP's three kinds (RFC 9649); 0 for another format."""

    def field(byte: int, bit: int, length: int) -> int:
        return int.from_bytes(data[byte : byte + 4], "little") >> bit & (1 << length) - 1

    match data[8:16]:
        case b"WEBPVP8 ":
            return field(26, 0, 14) * field(28, 0, 14)
        case b"WEBPVP8L":
            return (field(21, 0, 14) + 1) * (field(21, 14, 14) + 1)
        case b"WEBPVP8X":
            return (field(24, 0, 24) + 1) * (field(27, 0, 24) + 1)
    return 0


class Still(WebPImageFile):
    """Gives those canvases back before it makes two more."""

    def load_prepare(self) -> None:
        vars(self).pop("_decoder", None)
        super().load_prepare()
