"""The fitted part of the network: a linear head that is told what to ignore.

It is ridge regression onto the classes, with a second penalty on every direction in which the
features move between views of one photograph. Solving it exactly leaves no schedule to tune, and
makes cross-validation inside cross-validation affordable.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

from bonemark_train.data.dataset import Dataset, Floats, Indices
from bonemark_train.recipe.features import SHARPNESS, Features

_RIDGE = 1.0
_VIEW_PENALTY = 3.0
_SIMULATED_SHARE = 0.2  # of a class that has real marks too
_SHARPNESS_SHARE = 1 / 3  # of the squared novelty


@dataclass(frozen=True)
class Head:
    mean: Floats
    scale: Floats
    kernel: Floats
    novelty_weights: Floats

    def logits(self, features: Features) -> Floats:
        return (features - self.mean) / self.scale @ self.kernel

    def novelty(self, features: Features) -> Floats:
        return np.asarray(
            np.sqrt(((features - self.mean) / self.scale) ** 2 @ self.novelty_weights)
        )

    def cooled(self, temperature: float) -> Self:
        return replace(self, kernel=self.kernel / temperature)


def balancing_weights(labels: Indices, real: NDArray[np.bool_]) -> Floats:
    """Weights that sum to one and give each class the same say."""
    _, cell, sizes = np.unique(2 * labels + real, return_inverse=True, return_counts=True)
    weights = np.where(real, 1 - _SIMULATED_SHARE, _SIMULATED_SHARE) / sizes[cell]
    weights /= np.bincount(labels, weights)[labels]
    return np.asarray(weights / weights.sum())


def fit_head(data: Dataset, views: Features, rows: Indices) -> Head:
    """Fit on `[views, pictures, features]`, of which only the pictures in `rows` are read."""
    weights = balancing_weights(data.labels[rows], data.real[rows]).astype(np.float32)
    seen = views[:, rows]
    mean = weights @ seen.mean(axis=0)
    spread = np.sqrt(weights @ ((seen - mean) ** 2).mean(axis=0))
    scale = spread + 0.1 * spread.mean() + 1e-6  # a nearly dead feature must not be blown up
    root = np.sqrt(weights)[:, None]
    standard = ((seen - mean) / scale * root)[..., :-SHARPNESS]
    centres = standard.mean(axis=0)
    count = centres.shape[1]
    jitter = (standard - centres).reshape(-1, count)
    penalty = _VIEW_PENALTY / len(views) * (jitter.T @ jitter) + _RIDGE * np.eye(count)
    targets = np.eye(len(data.classes))[data.labels[rows]] * root
    kernel = scipy.linalg.solve(centres.T @ centres + penalty, centres.T @ targets, assume_a="pos")
    shares = [(1 - _SHARPNESS_SHARE) / count] * count + [_SHARPNESS_SHARE / SHARPNESS] * SHARPNESS
    return Head(mean, scale, np.pad(kernel, ((0, SHARPNESS), (0, 0))), np.array(shares))
