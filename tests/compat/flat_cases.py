"""Seeded sequences of single items, and their patterns by brute force."""

import random

import brute


def random_lists(seed):
    rng = random.Random(seed)
    items = rng.sample(["a", "b", "c", "d"] if seed % 2 else [3, -1, 10, 2], rng.randint(2, 4))
    return rng, [rng.choices(items, k=rng.randint(0, 6)) for _ in range(rng.randint(2, 9))]


def flat_supports(lists, times=None, **options):
    """`{flat tuple: support}`."""
    sequences = brute.timed([[[item] for item in row] for row in lists], times, "order")
    return {tuple(item for (item,) in p): n for p, n in brute.mine(sequences, **options)}


def condensed(lists, closed=False, generator=False):
    """Every pattern, the empty one too, unless one with an item more, or less, has its support."""
    supports = {(): len(lists)} | flat_supports(lists)
    ties = [(q[:i] + q[i + 1 :], q) for q in supports for i in range(len(q))]
    ties = [(p, q) for p, q in ties if supports[p] == supports[q]]
    dropped = {p for p, _ in ties if closed} | {q for _, q in ties if generator}
    return {p: n for p, n in supports.items() if p not in dropped}


def with_lengths(miner, minlen, maxlen):
    miner.minlen, miner.maxlen = minlen, maxlen
    return miner


def calls(method, *arguments, **options):
    """What a callback is given."""
    seen = []
    assert method(*arguments, callback=lambda *given: seen.append(given), **options) is None
    return seen
