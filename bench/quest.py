"""Synthetic data in the manner of IBM's Quest generator: sequences are made of damaged, shared patterns."""

import random


def sequences(
    n_sequences: int,
    length: float = 10,
    basket: float = 1,
    n_items: int = 1000,
    n_patterns: int = 200,
    seed: int = 0,
) -> list[list]:
    """Items are 1 .. n_items. `length` and `basket` are means; `basket=1` gives bare items."""
    rng = random.Random(seed)

    def around(mean: float) -> int:
        return 1 if mean <= 1 else 1 + round(rng.gammavariate(3, (mean - 1) / 3))

    def item() -> int:
        return 1 + int(n_items * rng.random() ** 2)

    patterns = [
        [{item() for _ in range(around(basket**0.5))} for _ in range(around(5))] for _ in range(n_patterns)
    ]
    weights = [rng.expovariate(1) for _ in patterns]
    picks = iter(lambda: rng.choices(patterns, weights, k=1024), None)
    planted = (pattern for batch in picks for pattern in batch)

    found = []
    for _ in range(n_sequences):
        sizes = [around(basket) for _ in range(around(length))]
        transactions: list[set[int]] = [set() for _ in sizes]
        for _ in range(max(1, sum(sizes) // 10)):
            elements = [element for element in next(planted) if rng.random() < 0.8][: len(sizes)]
            for place, element in zip(
                sorted(rng.sample(range(len(sizes)), len(elements))), elements, strict=True
            ):
                if len(transactions[place]) < sizes[place]:
                    transactions[place] |= element
        for transaction, size in zip(transactions, sizes, strict=True):
            transaction.update([item() for _ in range(size - len(transaction))])
        found.append([min(t) if basket <= 1 else sorted(t) for t in transactions])
    return found
