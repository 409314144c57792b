"""Other photographs that could have been taken of the same mark."""

import numpy as np
from scipy.ndimage import affine_transform, gaussian_filter

from bonemark.photograph import Pixels


def _retaken(picture: Pixels, rng: np.random.Generator) -> Pixels:
    """Another crop, tilt, lamp, exposure and focus."""
    centre = (np.array(picture.shape) - 1) / 2
    zoom = np.exp(rng.uniform([-0.25, -0.3], [0.15, 0.1]))
    matrix = np.array([[zoom[0], rng.uniform(-0.15, 0.15)], [rng.uniform(-0.05, 0.05), zoom[1]]])
    offset = centre - matrix @ centre + rng.uniform(-1, 1, 2) * centre / 8
    grey = affine_transform(picture / 255, matrix, offset, mode="reflect").clip(0, 1)
    across, along = (rng.normal(0, 0.05) * np.linspace(-1, 1, side) for side in picture.shape)
    lamp = np.exp(rng.uniform(-0.5, 0.3)) * (1 + across[:, None] + along)
    grey = gaussian_filter(lamp * grey ** np.exp(rng.uniform(-0.4, 0.4)), rng.uniform(0, 0.6))
    return np.asarray((255 * grey.clip(0, 1)).round(), dtype=np.uint8)


def flips(pixels: Pixels) -> list[Pixels]:
    """The pictures as they are, then mirrored three ways."""
    return [pixels[:, ::across, ::along] for across in (1, -1) for along in (1, -1)]


def views(pixels: Pixels, seed: int) -> list[Pixels]:
    rng = np.random.default_rng(seed)
    retaken = [np.stack([_retaken(picture, rng) for picture in flip]) for flip in flips(pixels)]
    return flips(pixels) + retaken
