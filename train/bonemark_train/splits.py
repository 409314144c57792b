"""Splits that keep each specimen on one side and test on real photographs alone."""

import warnings
from collections.abc import Iterator

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from bonemark_train.data.dataset import Dataset, Indices

FOLDS = REPEATS = 5


def folds(
    data: Dataset, rows: Indices, seed: int, count: int = FOLDS
) -> Iterator[tuple[Indices, Indices]]:
    """Training and test rows. A class's only specimen always trains, as simulated marks do."""
    labels, groups = data.labels[rows], data.groups[rows]
    alone = [g for label in set(labels) if len(g := np.unique(groups[labels == label])) == 1]
    testable = rows[data.real[rows] & ~np.isin(groups, alone)]
    largest_class = np.bincount(data.labels[testable], minlength=1).max()
    count = min(count, len(set(data.groups[testable])), int(largest_class))
    if count < 2:
        return
    splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
    with warnings.catch_warnings(action="ignore"):  # about classes smaller than `count`
        splits = list(splitter.split(testable, data.labels[testable], data.groups[testable]))
    for _, held_out in splits:
        test = testable[held_out]
        train = rows[~np.isin(groups, data.groups[test])]
        if len(test) and set(data.labels[train]) == set(labels):
            yield train, test
