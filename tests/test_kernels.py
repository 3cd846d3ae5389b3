"""Inputs too large for brute force, shaped to reach every path of the kernels."""

import itertools
import sys

import numpy as np
import pytest
from shaped import LIMITS, SHAPES, database, same

import gspx
from gspx.counting.carrying import _loops
from gspx.counting.carrying.counter import CarryingCounter
from gspx.options.memory import Memory

COUNTER, CUTTING = "gspx.counting.carrying.counter", "gspx.counting.carrying.cutting"
LOOKS_AHEAD = {f"{COUNTER}.BlockCounter.looks_ahead": lambda *_: True}
COMBINATIONS = [dict(c) for n in range(5) for c in itertools.combinations(LIMITS.items(), n)]
COMBINATIONS += [
    {"max_gap": 150},
    {"max_span": 150},
    {"window": 12},
    {"window": 130, "min_gap": 1},
    {"window": 130, "max_gap": 200},
]


@pytest.mark.parametrize("limits", COMBINATIONS, ids=str)
@pytest.mark.parametrize("shape", SHAPES)
def test_the_counters_agree(shape, limits, monkeypatch):
    db = database(shape)
    options = {"top_k": 2500, "min_support": 2, "max_items": 3 if "long" in shape else 5, **limits}
    found = gspx.mine(db, n_jobs=3, **options)
    assert len(found) > 100
    assert same(found, gspx.mine(db, backend="hashtree", **options))
    assert gspx.count(db, found).tolist() == found.supports.tolist()
    sample = found[:: len(found) // 2]
    assert gspx.count(db, sample, backend="python").tolist() == sample.supports.tolist()

    blocks = {f"{CUTTING}._BLOCK_POSITIONS": len(db.items) // 12}
    pieces = {"gspx.counting.compiled._LEAST_PIECE": 1, f"{COUNTER}._LEAST_TO_SHARE": 0}
    portable = {"gspx.counting.carrying._loops.fastest": _loops.Loops}
    for changes in (blocks, LOOKS_AHEAD | pieces, LOOKS_AHEAD | blocks | portable, portable):
        with monkeypatch.context() as patch:
            for name, value in changes.items():
                patch.setattr(name, value)
            assert same(found, gspx.mine(db, n_jobs=3, **options)), list(changes)

    # With little room, or none, for bitmaps, item sets, carried matches and lookup tables.
    for room in (0, 16 * len(db.items)):
        monkeypatch.setattr(
            Memory, "room", lambda self, wanted, share, room=room: int(min(wanted, room * 4 * share))
        )
        assert same(found, gspx.mine(db, n_jobs=1, **options))


@pytest.mark.parametrize("limits", [{}, *({name: LIMITS[name]} for name in LIMITS), LIMITS], ids=str)
@pytest.mark.parametrize("basket", [1, 3])
def test_candidates_that_are_given_up_after_the_short_sequences(basket, limits, monkeypatch):
    rng = np.random.default_rng(4)
    lists = [rng.zipf(1.3, (n, basket)).clip(max=12).tolist() for n in rng.geometric(1 / 25, 200)]
    options = {"min_support": 40 * basket, "max_items": 5, **limits}
    expected = gspx.mine(lists, backend="hashtree", **options)
    monkeypatch.setattr(f"{CUTTING}._HIGH", 0)
    monkeypatch.setattr(f"{CUTTING}._BLOCK_POSITIONS", 250)
    assert max(p.size for p in expected) > 3
    assert same(expected, gspx.mine(lists, n_jobs=3, **options))


@pytest.mark.parametrize("min_gap", [None, 150])
@pytest.mark.parametrize("close", [0.02, 0.2, 0.4])
def test_a_window_that_joins_few_events(close, min_gap, monkeypatch):
    rng = np.random.default_rng(3)
    lists = [rng.zipf(1.5, n).clip(max=400).tolist() for n in rng.integers(0, 150, 60)]
    times = [np.where(rng.random(len(s)) < close, rng.integers(0, 3, len(s)), 100).cumsum() for s in lists]
    db = gspx.Database.from_sequences(lists, times)
    options = {"min_support": 6, "max_items": 3, "window": 2, "min_gap": min_gap}
    expected = gspx.mine(db, backend="hashtree", **options)
    assert any(len(p.elements) < p.size for p in expected)
    assert same(expected, gspx.mine(db, **options))
    monkeypatch.setattr("gspx.counting.carrying._loops.fastest", _loops.Loops)
    assert same(expected, gspx.mine(db, **options))


@pytest.mark.parametrize("limit", LIMITS)
@pytest.mark.parametrize("counting", ["sequences", "occurrences"])
def test_a_limit_that_matters_in_only_one_piece_of_the_data(limit, counting, monkeypatch):
    monkeypatch.setattr("gspx.counting.compiled._LEAST_PIECE", 1)
    free = [0, 9, 18] if limit in ("min_gap", "window") else [0, 1, 2]
    lists, times = [list("abc"), [], [["a", "c"], "b", "c"], list("abc")], [free, [], free, [0, 1, 9]]
    db, options = gspx.Database.from_sequences(lists, times), {limit: 5, "counting": counting}
    found, expected = gspx.mine(db, 1, n_jobs=6, **options), gspx.mine(db, 1, backend="python", **options)
    assert found == expected
    assert gspx.count(db, found, n_jobs=6).tolist() == found.supports.tolist()


@pytest.mark.parametrize("limits", [{}, *({name: LIMITS[name]} for name in LIMITS)], ids=str)
@pytest.mark.parametrize("basket", [1, 2])
def test_routines_whose_patterns_have_the_same_matches(basket, limits, monkeypatch):
    rng = np.random.default_rng(2)
    routines = [rng.integers(0, 14, (3, basket)).tolist() for _ in range(6)]
    traces = [[step for r in rng.integers(0, 6, 5) for step in routines[r]] for _ in range(40)]
    options = {"min_support": 11 * basket, "max_items": 6, **limits}
    found = gspx.mine(traces, **options)
    assert len(found) > 100
    assert same(found, gspx.mine(traces, backend="hashtree", **options))
    monkeypatch.setattr(f"{CUTTING}._BLOCK_POSITIONS", 40)
    assert same(found, gspx.mine(traces, **options))


@pytest.mark.parametrize("odd", [0, 20, 40])
def test_a_twin_in_some_blocks_is_none(odd, monkeypatch):
    """(b) and (a)(b) have one support, and the same matches but for one sequence."""
    monkeypatch.setattr(f"{CUTTING}._BLOCK_POSITIONS", 10)
    traces = [list("xabcdef")] * 40
    traces.insert(odd, list("xbcdefab"))
    assert gspx.mine(traces, 2) == gspx.mine(traces, 2, backend="hashtree")


def test_long_top_patterns_are_sought_at_the_top_first():
    rng = np.random.default_rng(0)
    traces = [[0, 1] * 5 + rng.integers(2, 12, 60).tolist() * (n % 4 > 0) for n in range(40)]
    found = gspx.mine(traces, top_k=5, min_items=9, max_patterns=1000)
    assert found.supports.tolist() == [40] * 5


@pytest.mark.parametrize("options", [{}, {"min_elements": 3}, {"max_gap": 2, "min_items": 2}], ids=str)
def test_the_rounds_of_top_k_copy_the_same_items_once(options, monkeypatch):
    db = gspx.Database.from_sequences(np.random.default_rng(0).integers(0, 30, (5000, 4)).tolist())
    copy, copied, levels = CarryingCounter._copies, [], []
    monkeypatch.setattr(CarryingCounter, "_copies", lambda self: copied.append(self) or copy(self))
    found = gspx.mine(db, top_k=1200, progress=levels.append, **options)
    assert len(copied) == 1 < [level.size for level in levels].count(1) <= 5
    assert same(found, gspx.mine(db, int(found.supports[-1]), backend="hashtree", **options)[:1200])


@pytest.mark.parametrize("options", [{"min_elements": 4}, {"min_items": 4, "max_element_size": 2}], ids=str)
@pytest.mark.parametrize("most", [1000, 10**6])
def test_top_k_steps_back_from_a_threshold_with_far_too_many_patterns(options, most):
    tails = [list("abcdef")] * 400 + [list(range(450))] * 120 + [[]] * 480
    found = gspx.mine([["home", *tail] for tail in tails], top_k=4, max_patterns=most, **options)
    assert found.supports.tolist() == [400] * 4


@pytest.mark.parametrize(
    "options",
    [{"include": ["a", "b"]}, {"starts_with": "a", "ends_with": "b"}, {"ends_with": "b", "max_gap": 20}],
    ids=str,
)
def test_the_search_ends_when_no_longer_pattern_can_pass_the_filters(options):
    """The routine has 2**18 patterns, and lies too far from the filters' items to join them."""
    db = gspx.Database.from_sequences([["a", "b", *range(18), "b"]] * 2, [[0, 1, *range(100, 118), 200]] * 2)
    found = gspx.mine(db, 2, max_span=50, max_patterns=10_000, **options)
    assert [p.elements for p in found if p.size > 1] == [(("a",), ("b",))]


def test_a_build_without_the_vector_loops(monkeypatch):
    monkeypatch.setitem(sys.modules, "gspx.counting.carrying._avx512", None)
    assert type(_loops.fastest.__wrapped__()) is _loops.Loops


def test_patterns_that_are_fifty_deep(backend):
    found = gspx.mine([["a"] * 50, ["a"] * 60], 2, backend=backend)
    assert [p.size for p in found] == list(range(1, 51))


def test_times_at_the_ends_of_64_bits(backend):
    times = [-(2**63), 2**63 - 1]
    assert gspx.contains(["a", "b"], ["a", "b"], times, max_gap=2**64 - 1, backend=backend)
    assert not gspx.contains(["a", "b"], ["a", "b"], times, max_gap=2**64 - 2, backend=backend)
    assert not gspx.contains(["a", "b"], ["a", "b"], times, min_gap=10**30, backend=backend)


def test_arrays_that_are_spoilt_afterwards_raise_and_do_not_crash():
    items = np.array([0, 1], np.int32)
    db = gspx.Database.from_arrays(items, [0, 1, 2], [0, 2])
    items[1] = 10**9
    with pytest.raises(IndexError):
        gspx.mine(db, 1)


@pytest.mark.parametrize(
    "options",
    [{}, {"max_gap": 2}, {"window": 1}, {"closed": True}, {"repeats": False}, {"counting": "occurrences"}],
    ids=str,
)
def test_candidates_behind_a_hub_are_not_listed(options):
    rng = np.random.default_rng(0)
    trips = [[int(a), "cart", [int(b), "cart"], "home"] for a, b in rng.integers(0, 600, (1200, 2))] * 2
    found = gspx.mine(trips, 2, max_items=4, **options)
    listed = gspx.mine(trips, 2, max_items=4, backend="hashtree", **options)
    assert found == listed
    assert found.levels[2].merged == listed.levels[2].merged > 300_000


def test_a_hub_is_not_listed_in_several_blocks(monkeypatch):
    monkeypatch.setattr(f"{CUTTING}._BLOCK_POSITIONS", 2000)
    visits = [[a, "cart", b] for a, b in np.random.default_rng(0).integers(0, 500, (8000, 2)).tolist()]
    found = gspx.mine(visits, 2)
    assert found == gspx.mine(visits, 2, backend="hashtree")
    assert found.levels[2].merged - found.levels[2].pruned == found.levels[2].frequent


def test_a_hub_is_not_quadratic():
    n = 20_000
    found = gspx.mine([[product, "cart", n + product] for product in range(n)] * 2, 2)
    assert (len(found), found.levels[2].merged - found.levels[2].pruned) == (6 * n + 1, n)
