"""Setting samples aside to validate on."""

import numpy as np

_MOST_HELD_OUT = 3000


def split(count: int, validates: bool, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The numbers of the samples to train on, in order, and of those to validate on."""
    held_out = min(max(count // 10, 1), _MOST_HELD_OUT) if validates else 0
    shuffled = np.random.default_rng(seed).permutation(count)
    return np.sort(shuffled[held_out:]), shuffled[:held_out]
