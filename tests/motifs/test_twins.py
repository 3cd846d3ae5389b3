"""The compiled kernels and their twins in Python agree, and both keep a valid cover."""

from collections import Counter

import numpy as np
import pytest

import gspx
from gspx.options.budget import Budget
from gspx.search.motifs import cover, kernels, neighbours, search
from gspx.search.motifs.chance import Chance
from gspx.search.motifs.dictionary import Dictionary
from gspx.search.motifs.layout import MAX_BETWEEN, MAX_DISTANCE, lay_out


def tangle(seed):
    """A small log with times, baskets, runs, and motifs that cross and share items."""
    random = np.random.default_rng(seed)
    basket = 1 + seed % 3
    shapes = [
        [
            random.integers(20, 30, random.integers(1, basket + 1)).tolist()
            for _ in range(random.integers(1, 5))
        ]
        for _ in range(4)
    ]
    sequences = []
    for length in random.integers(0, 40, 30):
        events = [(t, random.integers(0, 20, random.integers(1, basket + 1)).tolist()) for t in range(length)]
        for shape in [*shapes, [[30]] * random.integers(4)]:
            times = random.integers(length + 1) + random.integers(1, 4, len(shape)).cumsum()
            events += [(t + 0.5, element) for t, element in zip(times.tolist(), shape, strict=True)]
        sequences.append(sorted(events))
    items, times = ([[event[part] for event in events] for events in sequences] for part in (1, 0))
    return gspx.Database.from_sequences(items, times, ties="merge" if basket > 1 else "order")


def in_python(monkeypatch):
    monkeypatch.setattr(kernels, "Cover", cover.Cover)
    monkeypatch.setattr(kernels, "Neighbours", neighbours.Neighbours)


@pytest.mark.parametrize("seed", range(9))
def test_the_twins_try_and_find_the_same(seed, monkeypatch):
    pytest.importorskip("gspx.search.motifs._cover")
    assert kernels.Cover is not cover.Cover and kernels.Neighbours is not neighbours.Neighbours

    def passes():
        max_gap = (None, 20, 60)[seed // 3]
        return [
            ([(*motif[:-1], motif.places.tolist()) for motif in found], stats[:-1])
            for found, stats in search.passes(tangle(seed), max_gap, Budget(1))
        ]

    compiled = passes()
    in_python(monkeypatch)
    assert passes() == compiled and compiled[-1][0]


@pytest.mark.parametrize("seed", range(3))
def test_each_event_is_in_one_use_that_matches_its_motif(seed, monkeypatch):
    in_python(monkeypatch)
    db, budget = tangle(seed), Budget(1)
    layout = lay_out(db, 30, budget.check)
    chance = Chance(layout, budget.check)
    dictionary = Dictionary(layout, chance, budget.check)
    *_, (_, bits) = search._improve(dictionary, chance, budget)
    kinds, taken = dictionary.cover.kinds, []
    assert Counter(kinds[kinds >= 0].tolist()) == +Counter(dict(enumerate(dictionary.code.uses)))
    for kind in bits:
        assert dictionary.cover.measure(dictionary.heads(kind))[0] == dictionary.code.gaps[kind]
        for head in dictionary.heads(kind).tolist():
            taken += (events := dictionary.cover._events(head))
            items, positions = layout.items[events], layout.positions[events]
            assert tuple(tuple(items[positions == p]) for p in np.unique(positions)) == dictionary.shape(kind)
            assert len(set(layout.starts.searchsorted(positions, "right"))) == 1
            assert np.diff(db.times[positions]).max() <= 30
    assert bits and sorted(taken) == (kinds != layout.items).nonzero()[0].tolist()


@pytest.mark.parametrize("max_gap", [None, 0, 7, 2**64 - 1])
@pytest.mark.parametrize("basket", [1, 9])
def test_reach_is_as_defined(basket, max_gap):
    random = np.random.default_rng(0)
    sequences = [[set(random.integers(0, 50, basket).tolist()) for _ in range(n)] for n in (0, 1, 90, 40)]
    times = [(random.integers(1, 4, len(sequence)).cumsum() - 50).tolist() for sequence in sequences]
    expected = []
    for sequence, at in zip(sequences, times, strict=True):
        start = len(expected)
        for here in range(len(sequence)):
            near = [
                there
                for there in range(here, min(here + MAX_DISTANCE + 1, len(sequence)))
                if sum(map(len, sequence[here + 1 : there])) <= MAX_BETWEEN
                and (max_gap is None or at[there] - at[here] <= max_gap)
            ]
            expected.append(start + near[-1] + 1)
    db = gspx.Database.from_sequences(sequences, times)
    assert lay_out(db, max_gap, Budget().check).reach.tolist() == expected
