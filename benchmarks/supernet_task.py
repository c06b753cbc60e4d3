"""A task on which architectures differ: scikit-learn's digits, shifted among clutter."""

import numpy as np
from sklearn.datasets import load_digits

from lamcts.nas.supernet import Data, load_data

SIDE, SCRAPS, SCRAP = 16, 4, 4


def scenes(images, labels, n: int, rng: np.random.Generator):
    """Each is one digit at a random place, among scraps of others."""
    rows = rng.permutation(np.resize(np.arange(len(images)), n))
    canvases = np.zeros((n, SIDE, SIDE), dtype=np.float32)
    for canvas, row in zip(canvases, rows, strict=True):
        corners = rng.integers(8 - SCRAP + 1, size=(SCRAPS, 2))
        scraps = [rng.choice(images)[y : y + SCRAP, x : x + SCRAP] for y, x in corners]
        for patch in [*scraps, images[row]]:
            y, x = rng.integers(SIDE - len(patch) + 1, size=2)
            place = canvas[y : y + len(patch), x : x + len(patch)]
            np.maximum(place, patch, out=place)
    return canvases, labels[rows]


def cluttered_digits() -> Data:
    """No digit, and no scrap of one, is in two parts."""
    digits, rng = load_digits(), np.random.default_rng(0)
    parts = np.split(rng.permutation(len(digits.images)), [1077, 1437])
    train, validation, test = (
        scenes(digits.images[rows] / 16, digits.target[rows], n, rng)
        for rows, n in zip(parts, (4096, 512, 2048), strict=True)
    )
    return load_data(train, validation=validation, test=test)
