"""Say how to install an optional part that is missing."""

from collections.abc import Iterator
from contextlib import contextmanager

from bonemark.errors import BonemarkError


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports that an extra provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise BonemarkError(
            f"This needs the `{extra}` extra ({error.name} is not installed). In Bonemark's source "
            f'folder, run: pip install -c constraints.txt ".[{extra}]"'
        ) from error
