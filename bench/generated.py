"""Data in the shapes of common logs. Items are numbers from 1."""

import itertools

import numpy as np


def uniform(n_sequences: int, length: int, n_items: int, seed: int = 0) -> list[list[int]]:
    return np.random.default_rng(seed).integers(1, n_items + 1, (n_sequences, length)).tolist()


def _skewed(n_items: int, skew: float = 0.8) -> np.ndarray:
    weights = np.arange(1, n_items + 1) ** -skew
    return weights / weights.sum()


def zipf(n_sequences: int, length: int, n_items: int, seed: int = 0) -> list[list[int]]:
    rng = np.random.default_rng(seed)
    return (rng.choice(n_items, (n_sequences, length), p=_skewed(n_items)) + 1).tolist()


def walks(n_sequences: int, length: int, n_items: int, branches: int, seed: int = 0) -> list[list[int]]:
    """Trips through a network, in which each item leads on to a few others. `length` is a mean."""
    rng = np.random.default_rng(seed)
    exits = rng.choice(n_items, (n_items, branches), p=_skewed(n_items, 0.5))
    lengths = 1 + rng.poisson(rng.gamma(4, (length - 1) / 4, n_sequences))
    steps = [rng.choice(n_items, n_sequences, p=_skewed(n_items))]
    while len(steps) < lengths.max():
        steps.append(exits[steps[-1], rng.choice(branches, n_sequences, p=_skewed(branches, 1.2))])
    return [row[:n] for row, n in zip((np.column_stack(steps) + 1).tolist(), lengths.tolist(), strict=True)]


def traces(n_sequences: int, length: int, n_items: int, seed: int = 0) -> list[list[int]]:
    """As system calls: each of a few programs runs its own short routines, many of them in loops."""
    rng = np.random.default_rng(seed)
    routines = [
        (rng.choice(n_items, rng.integers(1, 6), p=_skewed(n_items, 1.1)) + 1).tolist() for _ in range(80)
    ]
    programs = [rng.choice(len(routines), 6, p=_skewed(len(routines))) for _ in range(40)]

    def trace() -> list[int]:
        calls = rng.choice(programs[rng.integers(len(programs))], length, p=_skewed(6, 1.5))
        loops = (routines[call] * int(rng.geometric(0.15)) for call in calls)
        return list(itertools.islice(itertools.chain.from_iterable(loops), rng.integers(20, 2 * length - 20)))

    return [trace() for _ in range(n_sequences)]


def visits(n_sequences: int, n_products: int, seed: int = 0) -> list[list[int]]:
    """A product, the cart, which is item 1, and another product."""
    return [[a + 1, 1, b + 1] for a, b in uniform(n_sequences, 2, n_products, seed)]
