"""Setting samples aside to validate on."""

import numpy as np

_MAX_HELD_OUT = 3000


def split(
    count: int, validates: bool, seed: int, most: int = _MAX_HELD_OUT
) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices of the training samples, sorted, and those of the validation samples."""
    held_out = min(max(count // 10, 1), most) if validates else 0
    shuffled = np.random.default_rng(seed).permutation(count)
    return np.sort(shuffled[held_out:]), shuffled[:held_out]
