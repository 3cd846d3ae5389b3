"""Random data, too large for brute force, in shapes that take different paths through the kernels."""

import numpy as np

import gspx

LIMITS = {"min_gap": 1, "max_gap": 9, "window": 2, "max_span": 20}
# sequences, their longest, items, items in a transaction, skew
SHAPES = {
    "long": (12, 300, 90, 1, 0.6),
    "long baskets": (12, 200, 150, 3, 0.8),
    "many items": (500, 16, 700, 1, 0.7),
    "many items in baskets": (300, 10, 600, 4, 0.7),
    "long, many items": (6, 600, 500, 1, 0.5),
    "hubs": (900, 8, 40, 2, 1.6),
}


def database(shape):
    n_sequences, longest, n_items, basket, skew = SHAPES[shape]
    rng = np.random.default_rng(1)
    lengths = rng.integers(0, longest + 1, n_sequences)
    sizes = rng.integers(1, basket + 1, lengths.sum())
    weights = np.arange(1, n_items + 1) ** -skew
    items = rng.choice(rng.permutation(n_items), sizes.sum(), p=weights / weights.sum())
    offsets = [np.append(0, counts.cumsum()) for counts in (sizes, lengths)]
    return gspx.Database.from_arrays(items, *offsets, rng.integers(0, 4, len(sizes)).cumsum(), ties="order")


def same(one, other):
    return all(map(np.array_equal, one.arrays(), other.arrays()))
