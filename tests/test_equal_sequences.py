"""Equal sequences are counted once, with a weight."""

import numpy as np
import pytest
from shaped import LIMITS, database, same

import gspx
from gspx.counting.carrying.counter import CarryingCounter
from gspx.counting.variants import distinct
from gspx.options.budget import Budget
from gspx.options.constraints import TimeLimits


def with_copies(db):
    rng = np.random.default_rng(0)
    return db.take(rng.permutation(np.arange(len(db)).repeat(rng.geometric(0.3, len(db)))))


@pytest.mark.parametrize("limits", [{}, *({name: LIMITS[name]} for name in LIMITS), LIMITS], ids=str)
@pytest.mark.parametrize("shape", ["long", "many items", "many items in baskets", "hubs"])
def test_they_count_as_often_as_they_occur(shape, limits, monkeypatch):
    db = with_copies(database(shape))
    options = {"top_k": 1500, "min_support": 4, "max_items": 3, **limits}
    expected = gspx.mine(db, backend="hashtree", **options)
    assert same(expected, gspx.mine(db, **options))
    assert gspx.count(db, expected).tolist() == expected.supports.tolist()
    monkeypatch.setattr("gspx.counting.compiled._LEAST_PIECE", 1)
    monkeypatch.setattr("gspx.counting.variants._LEAST_TO_SHARE", 500)
    assert same(expected, gspx.mine(db, n_jobs=3, **options))
    monkeypatch.setattr("gspx.counting.carrying.cutting._BLOCK_POSITIONS", len(db.items) // 40)
    assert same(expected, gspx.mine(db, n_jobs=3, **options))


@pytest.mark.parametrize(
    "options",
    [
        {"taxonomy": {item: f"group {item % 3}" for item in range(40)}, "max_items": 2},
        {"exclude": list(range(20))},
        {"starts_with": list(range(20)), "max_gap": 4},
        {"min_elements": 3},
        {"closed": True},
        {"counting": "occurrences"},
    ],
    ids=lambda options: next(iter(options)),
)
def test_with_other_options(options):
    db, options = with_copies(database("hubs")), {"min_support": 60, "max_items": 3, **options}
    found, expected = gspx.mine(db, **options), gspx.mine(db, backend="hashtree", **options)
    assert len(found) > 5
    assert found == expected
    assert list(found.rules(0)) == list(expected.rules(0))


@pytest.mark.parametrize("limit", LIMITS)
def test_those_that_differ_only_in_their_times_stay_apart(limit):
    db = gspx.Database.from_sequences([["a", "b"]] * 3000, [[0, 1], [5, 7], [0, 9]] * 1000)
    found = gspx.mine(db, 1, **{limit: 5}).to_dict()
    pattern = (("a", "b"),) if limit == "window" else (("a",), ("b",))
    assert found[pattern] == (1000 if limit == "min_gap" else 2000)


def test_those_that_differ_only_in_their_baskets_stay_apart():
    found = gspx.mine([[["a", "b"], "c"], ["a", ["b", "c"]], ["a", "b", "c"]] * 1000, 1).to_dict()
    assert (found[(("a", "b"),)], found[("a",), ("b",)], found[("b",), ("c",)]) == (1000, 2000, 2000)


def test_empty_transactions_do_not_hide_a_basket():
    """There are as many events as transactions."""
    lists = [[["a", "b"], []], [["a"], ["b"]], [["a"], [], [], ["b", "c", "d"]]] * 1000
    found = gspx.mine(lists, 1, max_gap=2).to_dict()
    assert (found[(("a", "b"),)], found[("a",), ("b",)]) == (1000, 1000)


@pytest.mark.parametrize(("length", "timed"), [(3, False), (11, False), (3, True)])
def test_so_many_kinds_that_some_share_a_hash(length, timed, monkeypatch):
    """They differ in their last three items, or in their pauses."""
    monkeypatch.setattr("gspx.counting.variants._LEAST_SAVING", -1)
    kinds = np.zeros((300_000, length), np.int64)
    kinds[:, -3:] = np.random.default_rng(0).integers(0, 10**5 if timed else 2000, (len(kinds), 3))
    kinds[:, 0] *= not timed
    rows = np.tile(kinds, (2, 1))
    offsets = np.arange(rows.size + 1), np.arange(len(rows) + 1) * length
    items, times = (rows * 0, rows.cumsum(axis=1).ravel()) if timed else (rows, None)
    db = gspx.Database.from_arrays(items.ravel(), *offsets, times, labels=range(2000), ties="order")
    left, weights = distinct(db, TimeLimits(max_gap=1), Budget(2))
    found = np.diff(left.times.reshape(-1, length), prepend=0) if timed else left.items.reshape(-1, length)
    assert (weights == 1).any()
    assert len(left) < 1.001 * len(kinds)
    keys = [values[:, -3:] @ [10**12, 10**6, 1] for values in (found.repeat(weights, axis=0), rows)]
    assert np.array_equal(*map(np.sort, keys))


@pytest.mark.parametrize("options", [{"exclude": list(range(1000))}, {"ends_with": "b"}, {}], ids=len)
def test_those_that_become_equal_are_merged_after_the_copies(options, monkeypatch):
    lists = [["a", "b", n % 1000] for n in range(3000)]
    copy, sizes = CarryingCounter._make_blocks, []

    def make_blocks(self, copies):
        sizes.extend(data.n_sequences for data in copies)
        copy(self, copies)

    monkeypatch.setattr(CarryingCounter, "_make_blocks", make_blocks)
    assert gspx.mine(lists * 3, 10, **options).to_dict()[("a",), ("b",)] == 9000
    assert sizes == [1]


def test_a_few_long_copies_among_many_short_sequences_are_found():
    short = [[n, n + 1] for n in range(20_000)]
    for place in range(0, 20_000, 2500):
        db = gspx.Database.from_sequences(short[:place] + [[1] * 5000] * 8 + short[place:])
        assert distinct(db, TimeLimits(), Budget())[1][0] == 8


def test_a_memory_limit_need_not_hold_the_copies():
    db = gspx.Database.from_sequences([list("abcdefghij"), list("abcxefghyj")] * 100_000)
    found = gspx.mine(db, 0.3, max_gap=2, memory_limit="16MB")
    assert found.supports.tolist() == (100_000 * gspx.mine(db[:2], 1, max_gap=2).supports).tolist()


@pytest.mark.parametrize("limit", ["5MB", "6MB"])
def test_kinds_that_outgrow_the_room_for_their_table_stay_as_they_are(limit):
    db = gspx.Database.from_sequences([[n // 300, n % 300, 0, 0] for n in range(30_000)] * 4)
    assert distinct(db, TimeLimits(), Budget(memory_limit=limit)) == (db, None)
    assert distinct(db, TimeLimits(), Budget())[1].tolist() == [4] * 30_000


@pytest.mark.parametrize("value", [-5, 10**12])
@pytest.mark.parametrize("basket", [1, 2])
def test_offsets_that_are_spoilt_afterwards_raise_and_do_not_crash(basket, value):
    starts = np.arange(0, 3001, 3)
    db = gspx.Database.from_arrays(np.zeros(3000 * basket, np.int32), np.arange(3001) * basket, starts)
    starts[500] = value
    with pytest.raises(IndexError):
        gspx.mine(db, 1)
