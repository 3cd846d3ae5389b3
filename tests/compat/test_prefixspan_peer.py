"""Our `PrefixSpan` beside the real one. Brute force decides."""

import pytest
from compat.flat_cases import calls, condensed, random_lists, with_lengths

from bench import quest
from gspx.compat.prefixspan import PrefixSpan

peer = pytest.importorskip("prefixspan")


def both(seed):
    rng, lists = random_lists(seed)
    lengths = rng.choice([1, 1, 1, 0, 2]), rng.choice([1000, 1000, 2, 3])
    return rng, lists, *(with_lengths(kind(lists), *lengths) for kind in (PrefixSpan, peer.PrefixSpan))


def hooks(lists):
    def covered(patt, matches):
        return sum(len(lists[i]) for i, _ in matches) / 3

    def room(patt, matches):
        return sum(len(lists[i]) - end - 1 + len(patt) for i, end in matches)

    return [
        {},
        {"filter": lambda patt, matches: (len(patt) + sum(end for _, end in matches)) % 3},
        {"key": covered, "bound": covered},
        {"key": lambda patt, matches: len(patt) * len(matches), "bound": room},
    ]


@pytest.mark.parametrize("seed", range(200))
def test_frequent_and_topk(seed):
    rng, lists, ours, theirs = both(seed)
    for options in hooks(lists):
        minsup, k = rng.randint(1, 4), rng.randint(1, 25)
        assert ours.frequent(minsup, **options) == theirs.frequent(minsup, **options)
        assert calls(ours.frequent, minsup, **options) == calls(theirs.frequent, minsup, **options)
        if options.get("key") is options.get("bound"):
            assert ours.topk(k, **options) == theirs.topk(k, **options)
            assert calls(ours.topk, k, **options) == calls(theirs.topk, k, **options)
        else:  # its topk skips the siblings of a pattern whose bound is too low
            best = sorted((score for score, _ in theirs.frequent(0, **options)), reverse=True)
            assert [score for score, _ in ours.topk(k, **options)] == best[:k]


@pytest.mark.parametrize("flags", [["closed"], ["generator"], ["closed", "generator"]])
def test_closed_and_generators(flags):
    flags, n_same = dict.fromkeys(flags, True), 0
    for seed in range(150):
        rng, lists, ours, theirs = both(seed)
        right = condensed(lists, **flags)

        def is_right(patt, matches, right=right):
            return tuple(patt) in right

        minsup, k = rng.randint(1, 3), rng.randint(1, 10)
        for options in hooks(lists)[::2]:
            found = ours.frequent(minsup, **flags, **options)
            assert found == theirs.frequent(minsup, filter=is_right, **options), seed
            assert ours.topk(k, **flags, **options) == theirs.topk(k, filter=is_right, **options), seed
        n_same += ours.frequent(minsup, **flags) == theirs.frequent(minsup, **flags)
    assert n_same >= 50


def test_data_of_many_blocks():
    lists = sorted(quest.sequences(1500, n_items=100))
    ours, theirs = PrefixSpan(lists), peer.PrefixSpan(lists)
    assert ours.frequent(8) == theirs.frequent(8)
    assert calls(ours.frequent, 15) == calls(theirs.frequent, 15)
    assert ours.topk(2000) == theirs.topk(2000)
