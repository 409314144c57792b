"""Pictures on which a converted network is compared with its original."""

import numpy as np

from bonemark.photograph import Pixels


def with_extremes(samples: Pixels, most: int = 32) -> Pixels:
    """Samples from across the set, then black, white and glare, where arithmetic breaks first."""
    chosen = samples[np.unique(np.linspace(0, len(samples) - 1, most).astype(int))]
    black = np.zeros_like(samples[0])
    spot, glare = black.copy(), samples[0] // 8
    spot[0, 0] = 255
    height, width = black.shape
    glare[height // 3 : height // 2, width // 3 : width // 2] = 255
    return np.concatenate([chosen, np.stack([black, ~black, spot, glare])])
