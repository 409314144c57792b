"""What can go wrong. Every message names the cause and the remedy, and is shown as it is."""

from typing import Literal

PhotographCode = Literal[
    "empty",
    "truncated",
    "not_an_image",
    "multiple_pages",
    "proprietary_format",
    "unsupported_format",
    "too_small",
    "too_large",
    "unreadable",
]


class BonemarkError(Exception):
    """A problem that the user can put right."""


class BundleError(BonemarkError):
    """A model's folder cannot be read or written."""


class PhotographError(BonemarkError):
    """One file cannot be turned into pixels."""

    def __init__(self, code: PhotographCode, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class DataError(BonemarkError):
    """A labelled set cannot be used."""


class ExportError(BonemarkError):
    """A converted network would not give the original's answers."""
