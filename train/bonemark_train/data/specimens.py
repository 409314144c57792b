"""Which photographs show the same piece of bone.

Two exposures of one mark, on both sides of a split, turn a test into a memory game. Where no
specimen is given, photographs are matched on their fine grain, which is the same under another
exposure, a flip or a re-save, and differs between any two marks.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from bonemark.photograph import Pixels
from bonemark_train.data.listing import Entry

SAME_SURFACE = 0.3  # unrelated marks correlate below 0.25
SAME_PICTURE = 0.999
_BLOCK = 1024


def _grain(pixels: Pixels) -> NDArray[np.float32]:
    def blur(pictures: NDArray[np.float32], across: float, along: float) -> NDArray[np.float32]:
        return np.asarray(gaussian_filter(pictures, (0, across, along)))

    grey = pixels.astype(np.float32)
    grain = blur(grey, 1, 1) - blur(grey, 3, 3)
    # Straight lines go too, or all grooves would look alike.
    grain -= blur(grain, 0, 4)
    grain -= blur(grain, 4, 0)
    grain /= np.sqrt(blur(grain**2, 4, 4)) + 0.1 * grain.std((1, 2), keepdims=True) + 1e-3
    # It is smooth enough to halve, which quarters the cost of comparing all pairs.
    grain = (grain[:, :-1:2] + grain[:, 1::2])[:, :, : grain.shape[2] // 2 * 2]
    grain = grain[:, :, ::2] + grain[:, :, 1::2]
    return np.asarray(grain / (np.linalg.norm(grain, axis=(1, 2), keepdims=True) + 1e-3))


def look_alikes(
    first: Pixels, second: Pixels
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float32]]:
    """Pairs that show one surface: positions in `first`, in `second`, and their correlation."""
    ours, theirs = _grain(first).reshape(len(first), -1), _grain(second)
    turns = [theirs, theirs.swapaxes(1, 2)] if theirs.shape[1] == theirs.shape[2] else [theirs]
    views = [t[:, ::a, ::b].reshape(len(t), -1) for t in turns for a in (1, -1) for b in (1, -1)]
    found = []
    for start in range(0, len(ours), _BLOCK):
        block = ours[start : start + _BLOCK]
        likeness = np.max([block @ view.T for view in views], axis=0)
        rows, columns = np.nonzero(likeness > SAME_SURFACE)
        found.append((rows + start, columns, likeness[rows, columns]))
    rows, columns, likeness = map(np.concatenate, zip(*found, strict=True))
    return rows, columns, likeness


def specimen_groups(entries: list[Entry], pixels: Pixels) -> NDArray[np.int64]:
    """A number for each entry. Given specimens are believed, but copies are never parted."""
    given = np.array([entry.specimen is not None for entry in entries])
    rows, columns, likeness = look_alikes(pixels, pixels)
    linked = ~(given[rows] & given[columns]) | (likeness > SAME_PICTURE)
    first: dict[str | int, int] = {}
    leaders = [first.setdefault(entry.specimen or i, i) for i, entry in enumerate(entries)]
    ends = np.r_[rows[linked], np.arange(len(entries))], np.r_[columns[linked], leaders]
    links = coo_array((np.ones(len(ends[0])), ends), shape=(len(entries),) * 2)
    return np.asarray(connected_components(links, directed=False)[1], dtype=np.int64)
