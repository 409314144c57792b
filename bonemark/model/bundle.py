"""A model: `model.onnx`, `card.json`, and perhaps references and a sample, in a folder or zip."""

import hashlib
import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import ValidationError

from bonemark.errors import BundleError
from bonemark.model.card import FORMAT_VERSION, Card
from bonemark.photograph import PREPROCESSING_VERSION
from bonemark.staging import check_writable, staged_folder

GRAPH_FILE = "model.onnx"
CARD_FILE = "card.json"
REFERENCES_FILE = "references.npz"
PACKED_SUFFIX = ".bonemark"
CLASSES_KEY = "bonemark_classes"
SAMPLE_FILES = "sample.jpg", "sample-pixels.png", "sample.json"
_OPTIONAL = REFERENCES_FILE, *SAMPLE_FILES
_FILES = GRAPH_FILE, CARD_FILE, *_OPTIONAL
_LARGEST_FILE = 10**9
# The graph's metadata, found without the `onnx` package, which would slow every start.
_CLASSES_IN_GRAPH = re.compile(CLASSES_KEY.encode() + rb"\x12.{1,3}?(\[[^\n]*\])\n", re.S)


def classes_tag(classes: Sequence[str]) -> str:
    """What a graph's metadata holds under `CLASSES_KEY`: its outputs' classes, in order."""
    return f"{json.dumps(list(classes))}\n"


def _parse_card(content: bytes, place: Path) -> Card:
    try:
        fields = json.loads(content)
        if (
            fields["format_version"] > FORMAT_VERSION
            or fields["preprocessing_version"] > PREPROCESSING_VERSION
        ):
            raise BundleError(f"{place} was made by a newer Bonemark. Upgrade to use it.")
        return Card.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except (ValueError, KeyError, TypeError) as error:
        cause = repr(error)
    raise BundleError(
        f"{place / CARD_FILE} is not a valid card ({cause}). Copy the bundle again, or retrain."
    )


def _check_graph(graph: bytes, card: Card, place: Path) -> None:
    if hashlib.sha256(graph).hexdigest() != card.model_sha256:
        raise BundleError(
            f"{place / GRAPH_FILE} is damaged, or is not the network that its card describes. "
            "Copy the whole bundle again. A version's folder in a Triton repository is no bundle: "
            "use its client.py, or the bundle that it was exported from."
        )
    tagged = _CLASSES_IN_GRAPH.search(graph)
    if tagged and (classes := json.loads(tagged[1])) != card.classes:
        raise BundleError(
            f"{place / CARD_FILE} disagrees with its network, which answers with the classes "
            f"{', '.join(classes)}, in that order. Put them back so in `classes`."
        )


def _in_folder(folder: Path) -> dict[str, bytes]:
    wanted = (name for name in _FILES if name not in _OPTIONAL or (folder / name).exists())
    return {name: (folder / name).read_bytes() for name in wanted}


def _in_zip(path: Path) -> dict[str, bytes]:
    """The files may lie in a folder, as they do when someone zips a bundle by hand."""
    with zipfile.ZipFile(path) as packed:
        found = [(Path(item.filename).name, item) for item in packed.infolist()]
        items = [(name, item) for name, item in found if name in _FILES]
        if sorted(name for name, _ in items if name not in _OPTIONAL) != [CARD_FILE, GRAPH_FILE]:
            raise zipfile.BadZipFile("it does not hold exactly one model")
        if any(item.file_size > _LARGEST_FILE for _, item in items):
            raise zipfile.BadZipFile("it holds a file of more than 1 GB")
        return {name: packed.read(item) for name, item in items}


class Sample(NamedTuple):
    """The content of `SAMPLE_FILES`: a picture, and what the model made of it when it was new."""

    picture: bytes
    pixels: bytes
    answer: bytes


@dataclass(frozen=True)
class Bundle:
    """A network, its card, and the marks that it was trained on."""

    card: Card
    graph: bytes = field(repr=False)
    references: bytes | None = field(default=None, repr=False)
    """The content of `references.npz`; see `References`."""
    sample: Sample | None = field(default=None, repr=False)
    """Older bundles have none."""

    @classmethod
    def load(cls, place: Path) -> Self:
        """From a folder or a packed file. Raises `BundleError` unless card and network agree."""
        read: Callable[[Path], dict[str, bytes]] = _in_zip if place.is_file() else _in_folder
        try:
            files = read(place)
        except (OSError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            cause = f"{error.strerror}: {error.filename}" if isinstance(error, OSError) else error
            raise BundleError(
                f"{place} is not a model bundle ({cause}). Give the folder that holds {GRAPH_FILE} "
                f"and {CARD_FILE}, a packed model, or a version from `bonemark models list`."
            ) from error
        card = _parse_card(files[CARD_FILE], place)
        _check_graph(files[GRAPH_FILE], card, place)
        sample = Sample(*(files.get(name, b"") for name in SAMPLE_FILES))
        references = files.get(REFERENCES_FILE)
        has_sample = sample.answer or sample.pixels  # a lone `sample.jpg` may be the user's own
        return cls(card, files[GRAPH_FILE], references, sample if has_sample else None)

    def card_and_sample(self) -> dict[str, bytes]:
        """The files that describe the network, by name."""
        files = {CARD_FILE: f"{self.card.model_dump_json(indent=2)}\n".encode()}
        return files | (dict(zip(SAMPLE_FILES, self.sample, strict=True)) if self.sample else {})

    def _files(self) -> dict[str, bytes]:
        files = {GRAPH_FILE: self.graph} | self.card_and_sample()
        return files | ({REFERENCES_FILE: self.references} if self.references else {})

    def save(
        self, folder: Path, *, replace: bool = False, beside: Mapping[str, bytes] | None = None
    ) -> None:
        """Write the whole bundle or nothing. `beside` are further files for its folder."""
        check_destination(folder, replace=replace, beside=beside or ())
        with staged_folder(folder) as stage:
            for name, content in {**self._files(), **(beside or {})}.items():
                (stage / name).write_bytes(content)

    def packed(self) -> bytes:
        """The bundle as a single file, which `load` takes too."""
        with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as packed:
            for name, content in self._files().items():
                packed.writestr(name, content)
        return file.getvalue()


def check_destination(folder: Path, *, replace: bool, beside: Collection[str] = ()) -> None:
    """Refuse a place where saving would fail or destroy something, before the work is done."""
    names = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    ours = {GRAPH_FILE, CARD_FILE, REFERENCES_FILE, ".DS_Store", "__pycache__"}
    # Only a whole set counts: a lone `sample.jpg` or README may be the user's own.
    present = names | {"bars.py"}  # which an earlier export lacks, though it is whole
    ours.update(*(files for files in (SAMPLE_FILES, beside) if present.issuperset(files)))
    if folder.is_file() or names - ours:
        raise BundleError(f"{folder} holds something other than a bundle. Choose a new folder.")
    if names and not replace:
        raise BundleError(
            f"{folder} already holds a bundle. Choose another --out, or replace it with --force."
        )
    check_writable(folder)
