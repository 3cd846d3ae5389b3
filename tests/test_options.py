"""Options and in-memory input: what they mean, and what is refused."""

import datetime as dt
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import gspx
from gspx import Database, InputError

AB = ["a", "b"]


@pytest.mark.parametrize(
    ("min_support", "count"),
    [
        (7, 7),
        (0.07, 7),
        ("7%", 7),
        ("7", 7),
        ("0.07", 7),
        (0.071, 8),
        (1.0, 100),
        (1, 1),
        ("100%", 100),
        (1e-9, 1),
        (np.int32(7), 7),
        (np.float32(0.07), 7),
        (Decimal("0.07"), 7),
        (Fraction(1, 3), 34),
        (" 0.5 % ", 1),
    ],
)
def test_shares_round_up_exactly_and_count_empty_sequences(min_support, count):
    sequences = [list(range(number)) for number in range(100)]  # item i is in 99 - i sequences
    found = gspx.mine(sequences, min_support, max_items=1)
    assert len(found) == 100 - count


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_support": bad}, "min_support")
        for bad in (0, -1, 0.0, 1.5, 2.0, "150%", "0%", "x", True, np.nan, None)
    ]
    + [({name: -1}, "negative") for name in ("min_gap", "max_gap", "window", "max_span", "timeout")]
    + [({"max_gap": bad}, "must be a number") for bad in ("soon", "1M", "1y", "3d x", np.nan, True, [1], "")]
    + [
        ({name: 0}, name)
        for name in ("max_items", "max_elements", "top_k", "n_jobs", "max_patterns", "timeout")
    ]
    + [
        ({"max_gap": "-2d"}, "negative"),
        ({"min_gap": 3, "max_gap": 3}, "less than max_gap"),
        ({"max_gap": "3d"}, "plain number"),
        ({"min_items": 3, "max_items": 2}, "min_items"),
        ({"max_items": 2.5}, "whole number"),
        ({"taxonomy": {"a": "b", "b": ["c"], "c": "a"}}, "cycle: '[abc]' → '[abc]' → '[abc]' → '[abc]'"),
        ({"taxonomy": {"a": "a"}}, "cycle"),
        ({"taxonomy": 3}, "taxonomy"),
        ({"backend": "gpu"}, "backend"),
        ({"memory_limit": "lots"}, "memory_limit"),
        ({"closed": "no"}, "True or False"),
        ({"include": [["a"]]}, "include"),
        ({"starts_with": []}, "names no item"),
        ({"progress": "yes"}, "progress"),
        ({"min_support": None, "top_k": 3, "maximal": True}, "maximal needs min_support"),
    ],
    ids=str,
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        gspx.mine([AB], **{"min_support": 1, **options})


def test_an_unknown_option_is_not_ignored():
    with pytest.raises(TypeError, match="did you mean max_gap"):
        gspx.mine([AB], 1, maxgap=3)
    with pytest.raises(TypeError, match="closed"):
        gspx.count([AB], [AB], closed=True)


@pytest.mark.parametrize(
    ("times", "gap", "less"),
    [
        ([0.1, 0.4], 0.3, 0.29),
        (np.array([0.1, 0.4], np.float32), 0.3, 0.29),
        ([Decimal("0.1"), Decimal("0.4")], "0.3", 0.299999),
        ([1, 2.5], 1.5, 1.49),
        ([-5, -2], 3, 2.99),
        ([0.1 + 0.2, 0.5], 0.19999999999999996, 0.1999999999999999),
        ([1700000000.123456, 1700000000.123457], 1e-6, 0.9e-6),
        ([2**62, 2**62 + 1], 1, 0),
        ([dt.date(2024, 2, 28), dt.date(2024, 3, 1)], "2d", "47h59m"),
        ([dt.date(2024, 2, 28), dt.datetime(2024, 2, 28, 1, 30)], "1h30m", "89min"),
        ([dt.datetime(2024, 1, 1), dt.datetime(2024, 1, 1, microsecond=250_000)], "250ms", "249999us"),
        (np.array(["2024-01-01", "2024-01-08"], "M8[D]"), np.timedelta64(1, "W"), dt.timedelta(6.9)),
        (pd.to_datetime([0, 5]), pd.Timedelta(5), "4ns"),
        ([dt.timedelta(hours=1), dt.timedelta(hours=3)], "2 hours", "1.9h"),
        ([dt.datetime.fromisoformat(f"2024-10-27T02:30+0{zone}:00") for zone in (2, 1)], "1h", 0),
    ],
    ids=str,
)
def test_times_compare_as_typed(times, gap, less):
    assert gspx.contains(AB, AB, times, max_gap=gap)
    assert not gspx.contains(AB, AB, times, max_gap=less)
    assert not gspx.contains(AB, AB, times, min_gap=gap)
    assert gspx.contains(AB, AB, times, min_gap=less)


def test_dates_need_a_unit_and_numbers_take_none():
    with pytest.raises(InputError, match=r'needs a unit.*"30d"'):
        gspx.contains(AB, AB, [dt.date(2024, 1, 1), dt.date(2024, 1, 2)], max_gap=30)
    with pytest.raises(InputError, match="the times are numbers"):
        gspx.contains(AB, AB, [1, 2], max_gap=dt.timedelta(1))


def test_equal_times_merge_unless_kept_in_order():
    assert gspx.contains(AB, [AB], [1, 1])
    assert not gspx.contains(AB, AB, [1, 1])
    assert gspx.contains(AB, AB, [1, 1], ties="order")
    assert not gspx.contains(AB, AB, [1, 1], ties="order", min_gap=0)


@pytest.mark.parametrize(
    ("sequences", "times", "message"),
    [
        ("abc", None, "not str"),
        (["abc"], None, "sequence 0 must be a list"),
        ([AB, {"a"}], None, "sequence 1 must be a list"),
        ([AB, None], None, "sequence 1 must be a list"),
        *(
            pytest.param([[1] * 2000, odd], None, "sequence 1 must be a list", id=repr(odd))
            for odd in ({2}, b"2", {2: 3}, 2, "")
        ),
        ([[[["a"]]]], None, "hashable"),
        ([[{"a": 1}]], None, "hashable"),
        ([["a", float("nan")]], None, "missing"),
        ([["a", pd.NA]], None, "missing"),
        ([AB], [[1]], "2 transactions but 1 times"),
        ([AB], [[1, 2], [3]], "2 lists of times"),
        ([AB], [[2, 1]], "time order"),
        ([AB], [[1, None]], "missing"),
        ([AB], [[1.0, np.inf]], "infinite"),
        ([AB], [[1, 2**64]], "64 bits"),
        ([AB], [[pd.Timestamp(5), dt.datetime(9999, 12, 31)]], "64 bits"),
        ([AB], [np.array([0, 10**13], "M8[s]")], "years 1 to 9999"),
        ([AB], [[1, dt.date(2024, 1, 1)]], "all numbers"),
        ([AB], [[dt.datetime(2024, 1, 1), dt.datetime(2024, 1, 2, tzinfo=dt.UTC)]], "time zone"),
    ],
    ids=str,
)
def test_bad_lists(sequences, times, message):
    with pytest.raises(InputError, match=message):
        Database.from_sequences(sequences, times)


@pytest.mark.parametrize("last", [[2, 3], (2, 3), range(2, 4), [-2, 2**40], [2, "a"], [[2], 3]], ids=str)
def test_any_sequence_may_follow_many_integers(last):
    db = Database.from_sequences([[1] * 2000, last])
    assert [list(items) for items in db[1]] == [step if isinstance(step, list) else [step] for step in last]


@pytest.mark.parametrize(
    "arrays",
    [
        ([-1], [0, 1], [0, 1]),
        ([0.5], [0, 1], [0, 1]),
        ([[0]], [0, 1], [0, 1]),
        ([0, 1], [0, 1], [0, 1]),
        ([0, 1], [1, 2], [0, 1]),
        ([0, 1], [0, 3, 2], [0, 2]),
        ([0, 1], [0, 1, 2], [0, 3]),
        ([0, 1], [0, 1, 2], []),
        ([0, 1], [0, 1, 2], [0, 2], [5]),
        ([0, 1], [0, 1, 2], [0, 2], [5, 4]),
        ([0, 1], [0, 1, 2], [0, 2], ["x", "y"]),
    ],
    ids=str,
)
def test_malformed_arrays(arrays):
    with pytest.raises(InputError):
        Database.from_arrays(*arrays)


def test_input_past_the_size_limit_is_refused_without_being_read():
    with pytest.raises(InputError, match="2,000,000,000"):
        Database.from_arrays(np.broadcast_to(np.int32(0), 2**31), [0, 2**31], [0, 1])


@pytest.mark.parametrize("sequences", [[], [[]], [[], [[]]]], ids=str)
def test_empty_data(sequences, backend):
    found = gspx.mine(sequences, 0.5, max_gap=2, backend=backend)
    assert (len(found), found.to_dict(), len(found.rules())) == (0, {}, 0)
    assert gspx.count(sequences, [AB], backend=backend).tolist() == [0]


def test_labels_come_back_as_given_and_in_a_fixed_order():
    labels = [None, dt.date(2024, 1, 1), ("x", 1), "10", "9", 10, 9, 2.5]
    expected = ((2.5, 9, 10, "10", "9", ("x", 1), None, dt.date(2024, 1, 1)),)
    for basket in (labels, labels[::-1]):
        assert gspx.mine([[basket]], 1)[-1].elements == expected


@pytest.mark.parametrize("last", [7, -7, 2**40, "x", (1, 2)])
@pytest.mark.parametrize("row", [list, tuple, np.array, iter])
def test_long_lists_of_integers_keep_any_odd_item(last, row):
    db = Database.from_sequences(
        [row([3, 1, 3])] * (row is not iter) + [row([3, 1, 3]) for _ in range(400)] + [[last]]
    )
    assert db[0] == [{3}, {1}, {3}]
    assert db[-1] == [set(last) if isinstance(last, tuple) else {last}]


def test_a_share_from_a_division_gives_its_count_back():
    for total in (6, 7, 49):
        for count in range(1, total + 1):
            assert gspx.mine([[]] * total, count / total).settings["min_support"] == count


def test_blank_parents_are_passed_over_and_repeated_children_keep_all():
    parents = pd.Series(["X", "Y", np.nan, "", None, pd.NA], list("aabbcc"), object)
    assert dict(gspx.Taxonomy(parents)) == {"a": {"X", "Y"}, "b": set(), "c": set()}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"exclude": "fone"}, "no item 'fone'"),
        ({"ends_with": ["ink", "inc"]}, "no item 'inc'"),
        ({"taxonomy": {"tea": "drink"}}, "no parent for any item"),
        ({"max_gap": "1m"}, "less than the one day"),
    ],
)
def test_likely_slips_get_a_warning(orders, options, message):
    with pytest.warns(gspx.SlipWarning, match=message) as caught:
        gspx.mine(orders, 50, **options)
    assert len(caught) == 1
