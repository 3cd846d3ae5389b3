import datetime as dt
import logging
import math
from types import SimpleNamespace

import pandas as pd
import polars as pl
import pytest
from compat.flat_cases import flat_supports, random_lists

from gspx import InputError
from gspx.compat.gsppy import GSP, Sequence

ROWS = [["b", "a", "c"], ["b", "a", "c"], ["c"]]


def merged(levels):
    assert [{len(pattern) for pattern in level} for level in levels] == [{n + 1} for n in range(len(levels))]
    return {pattern: support for level in levels for pattern, support in level.items()}


@pytest.mark.parametrize("seed", range(1, 120, 2))
def test_against_brute_force(seed):
    rng, lists = random_lists(seed)
    times = [sorted(rng.choices(range(-2, 7), k=len(row))) for row in lists]
    mingap, maxgap, maxspan = (rng.choice([None, *some]) for some in ([0, 1, 1.5, 2], [2, 2.5, 3], [0, 4]))
    limits = {"min_gap": None if mingap is None else mingap - 0.25, "max_gap": maxgap, "max_span": maxspan}
    max_k, scale = rng.choice([None, 2]), rng.choice([1, 10])
    right = flat_supports(lists, times, min_support=math.ceil(len(lists) / 4), max_items=max_k or 9, **limits)
    rows = [[(i, t / scale) for i, t in zip(*row, strict=True)] for row in zip(lists, times, strict=True)]
    miner = GSP(rows, *(limit and limit / scale for limit in (mingap, maxgap, maxspan)))
    assert merged(miner.search(0.25, max_k)) == right
    assert merged(miner.search(0.25, max_k, candidate_filter_fn=lambda *_: True)) == right


def test_items_are_in_the_order_first_seen():
    levels = [list(map("".join, level)) for level in GSP(ROWS).search(0.5)]
    assert levels == [["b", "a", "c"], ["ba", "bc", "ac"], ["bac"]]


@pytest.mark.parametrize(("share", "held", "total"), [(0.07, 7, 100), (5 / 6, 5, 6), (1, 3, 3)])
def test_a_share_is_not_rounded_past_its_count(share, held, total):
    assert GSP([["a"]] * held + [[]] * (total - held)).search(share) == [{("a",): held}]


def test_an_itemset_has_its_earliest_time_and_gives_one_item_to_a_pattern():
    rows = [[[("a", 3), ("b", 1)], [], [("c", 4)]]] * 2
    assert GSP(rows, mingap=3, maxgap=3).search(1)[1] == {("a", "c"): 2, ("b", "c"): 2}
    assert len(GSP(rows, maxgap=2).search(1)) == len(GSP(rows, mingap=math.inf).search(1)) == 1


def test_a_dropped_pattern_takes_those_that_start_or_end_with_it():
    def without(*dropped):
        strategy = SimpleNamespace(should_prune=lambda pattern, *_: pattern == dropped)
        levels = GSP(ROWS, pruning_strategy=strategy).search(0.5)
        assert levels == GSP(ROWS).search(0.5, candidate_filter_fn=lambda pattern, *_: pattern != dropped)
        return list(map("".join, merged(levels)))

    assert without("a") == ["b", "c", "bc"]
    assert without("a", "c") == ["b", "a", "c", "ba", "bc"]
    assert without("b", "c") == ["b", "a", "c", "ba", "ac", "bac"]


def test_a_filter_ends_a_search_that_would_not_end():
    levels = GSP([list(range(50))] * 2).search(1, candidate_filter_fn=lambda pattern, *_: len(pattern) < 3)
    assert list(map(len, levels)) == [50, 1225]


def test_hooks_before_and_after():
    miner = GSP(ROWS)
    found = miner.search(1, preprocess_fn=lambda rows: rows[:2], postprocess_fn=lambda levels: levels[2:])
    assert found == [{("b", "a", "c"): 2}]
    assert miner.search(1, preprocess_fn=lambda rows: []) == []
    assert miner.search(1, postprocess_fn=lambda levels: None) == [{("c",): 3}]


@pytest.mark.parametrize("hook", ["preprocess_fn", "postprocess_fn", "candidate_filter_fn"])
def test_a_failing_hook_is_named(hook):
    with pytest.raises(RuntimeError, match=f"Error in {hook}: division"):
        GSP(ROWS).search(**{hook: lambda *_: 1 / 0})


def test_sequence_objects():
    [pattern] = GSP(ROWS).search(0.5, return_sequences=True)[2]
    assert isinstance(pattern, Sequence)
    assert (list(pattern), pattern.support, pattern.length, pattern.last_item) == (ROWS[0], 2, 3, "c")


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pl.LazyFrame])
def test_frames(frame):
    events = frame({"id": [2, 1, 1, 2, 1], "item": [7, 9, 8, 8, 7], "time": [0, 5, 1, 0, 1]})
    lists = frame({"items": [[8, 7, 9], [7, 8]], "time": [[1, 1, 5], [0, 0]]})
    right = GSP([[("8", 1), ("7", 1), ("9", 5)], [("7", 0), ("8", 0)]]).transactions
    assert GSP(events, transaction_col="id", item_col="item", timestamp_col="time").transactions == right
    assert GSP(lists, sequence_col="items", timestamp_col="time").transactions == right
    assert GSP(events, transaction_col="id", item_col="item").transactions == GSP(["987", "78"]).transactions


def test_it_logs_only_when_asked_or_when_limits_have_nothing_to_limit(caplog):
    GSP(ROWS).search()
    assert not caplog.records
    GSP(ROWS, maxgap=1).search(verbose=True)
    assert [record.levelno for record in caplog.records] == [logging.WARNING, logging.INFO, logging.INFO]


def events(**changes):
    frame = pl.DataFrame({"id": [1, 2], "item": ["a", "b"], "time": [1, 2]} | changes)
    return GSP(frame, transaction_col="id", item_col="item", timestamp_col="time")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: GSP([]), "empty"),
        (lambda: GSP([["a"]]), "multiple transactions"),
        (lambda: GSP("abc"), "expected a list"),
        (lambda: GSP([1, 2]), "each transaction must be a list"),
        (lambda: GSP([[{"a"}], []]), "hashable"),
        (lambda: GSP([[("a", 1)], ["b"]]), "some items have timestamps"),
        (lambda: GSP([[("a", 2), ("b", 1)], []], maxgap=1), "in time order"),
        (lambda: GSP(ROWS, maxgap=math.nan), "maxgap must be non-negative"),
        (lambda: GSP(ROWS, mingap=2, maxgap=1), "greater than maxgap"),
        (lambda: GSP(ROWS, pruning_strategy=len), "should_prune"),
        (lambda: GSP(ROWS, item_col="item"), "DataFrame parameters"),
        (lambda: GSP(ROWS).search(2), "Minimum support"),
        (lambda: GSP(ROWS).search(0.5, "2"), "max_k"),
        (lambda: GSP(ROWS).search(backend="tpu"), "backend"),
        (lambda: GSP(pl.DataFrame({"a": [1]})), "Must specify"),
        (lambda: GSP(pl.DataFrame({"a": [1]}), sequence_col="b"), "not found"),
        (lambda: GSP(pl.DataFrame({"a": [1]}), sequence_col="a"), "must contain lists"),
        (lambda: events(id=[1, None]), "no value in transaction_col"),
        (lambda: events(time=[1.0, math.nan]), "one is missing"),
        (lambda: events(time=[dt.date(2024, 1, 1)] * 2), "must hold numbers"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(InputError, match=message):
        call()
