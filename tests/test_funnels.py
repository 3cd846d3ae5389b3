"""`funnel`, `gaps` and `against_chance`."""

import datetime as dt
import itertools
import math
import pickle
from unittest import mock

import brute
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import patterns, problems

import gspx
from gspx.analysis.chance import shuffled

COUNTINGS = st.sampled_from(["sequences", "occurrences"])


def step_times(problem, pattern, counting):
    """For each match that counts, the time from each element to the next."""
    found = []
    for sequence in problem.timed:
        for match in brute.counted_matches(sequence, pattern, counting, **problem.constraints):
            found.append([sequence[b[0]][0] - sequence[a[1]][0] for a, b in itertools.pairwise(match)])
    return found


def quartiles(values):
    return tuple(sorted(values)[math.ceil(len(values) * q / 4) - 1] if values else None for q in (1, 2, 3))


@settings(max_examples=100)
@given(problems(), patterns(), COUNTINGS)
def test_funnel(problem, steps, counting):
    funnel = gspx.funnel(problem.db, steps, counting=counting, **problem.constraints)
    assert [stage.elements for stage in funnel] == [steps[: n + 1] for n in range(len(steps))]
    before = None
    for stage in funnel:
        times = step_times(problem, stage.elements, counting)
        assert stage.support == len(times)
        assert stage.conversion == (len(times) / before if before else None)
        assert stage.lost == (0 if before is None else before - len(times))
        assert stage[-3:] == quartiles([gaps[-1] for gaps in times if gaps])
        before = len(times)


@settings(max_examples=60)
@given(problems(), COUNTINGS, st.sampled_from([3, 1 << 22]))
def test_gaps(problem, counting, at_a_time):
    found = gspx.mine(problem.db, top_k=25, counting=counting, **problem.constraints)
    expected = []
    for elements, support in found:
        columns = zip(*step_times(problem, elements, counting), strict=True)
        expected += [(elements, step, support, *quartiles(times)) for step, times in enumerate(columns, 2)]
    with mock.patch("gspx.analysis.gaps._ELEMENTS", at_a_time):
        assert list(found.gaps()) == expected


@pytest.mark.parametrize(
    ("times", "median", "text"),
    [
        ([0.1, 0.4], 0.3, "0.3"),
        ([dt.date(2024, 2, 27), dt.date(2024, 3, 1)], dt.timedelta(days=3), "3d"),
        ([dt.datetime(2024, 1, 1), dt.datetime(2024, 1, 1, 2, 5, 9)], dt.timedelta(seconds=7509), "2h 5m"),
        ([0, 2**62 + 1], 2**62 + 1, str(2**62 + 1)),
        ([-(2**63), 2**63 - 1], 2.0**64, str(2.0**64)),
        (np.array(["1700-01-01", "2200-01-01"], "M8[ns]"), dt.timedelta(days=182_621), "182621d"),
    ],
)
def test_times_come_in_the_unit_of_the_data(times, median, text, tmp_path):
    funnel = gspx.funnel(gspx.Database.from_sequences([["a", "b"]], [times]), ["a", "b"])
    assert [stage.median for stage in funnel] == funnel.to_polars()["median"].to_list() == [None, median]
    assert funnel.to_pandas()["median"].isna().tolist() == [True, False]
    assert f"  {text}  " in repr(funnel)
    for name in ("csv", "json", "jsonl", "parquet", "txt"):
        funnel.write(path := tmp_path / f"funnel.{name}")
        assert name == "parquet" or "nan" not in path.read_text("utf-8").lower()


def test_they_are_tables_of_patterns(orders):
    found = gspx.mine(orders, 8, min_elements=2, max_gap="30d")
    funnel = gspx.funnel(orders, found[0], max_gap="30d")
    for table in (funnel, found.gaps().sort("median"), found.against_chance(2)):
        assert gspx.count(orders, table[1:]).tolist() == [row.support for row in table][1:]
        assert pickle.loads(pickle.dumps(table)) == table


def test_other_data_brings_its_own_supports():
    found, other = gspx.mine([["a", "b", "c"]], 1, min_elements=2, max_items=2), [["a", "x", "b"]] * 2
    assert [row[2:5] for row in found.gaps(other)] == [(2, 2, 2), (0, None, None), (0, None, None)]
    assert sorted(row.support for row in found.against_chance(db=other)) == [0, 0, 2]


def test_no_patterns_and_no_data():
    found = gspx.mine([[]], 1)
    assert len(found.gaps().to_polars()) == len(found.against_chance().to_pandas()) == 0
    assert [stage.support for stage in gspx.funnel([], ["a", "b"])] == [0, 0]


def test_a_misspelt_step_is_warned_of():
    with pytest.warns(gspx.SlipWarning, match="no item 'pya'"):
        gspx.funnel([["view", "pay"]], ["view", "pya"])


@pytest.mark.parametrize("steps", [[], [[]], None, 7])
def test_bad_steps(steps):
    with pytest.raises(gspx.InputError, match="pattern"):
        gspx.funnel([["a", "b"]], steps)


def test_steps_in_one_text_get_an_example():
    with pytest.raises(gspx.InputError, match=r'such as \["view", "cart", "pay"\], not the text \'a -> b'):
        gspx.funnel([["a", "b"]], "a -> b")


@settings(max_examples=50)
@given(problems())
def test_a_shuffle_keeps_transactions_and_times(problem):
    mixed = shuffled(db := problem.db, np.random.default_rng(0))
    assert [sorted(map(sorted, s)) for s in mixed] == [sorted(map(sorted, s)) for s in db]
    assert mixed.ticks.tolist() == db.ticks.tolist()


@pytest.mark.parametrize("options", [{}, {"max_gap": 2}, {"counting": "occurrences"}, {"window": 1}], ids=str)
def test_expected_is_the_mean_over_all_orders(options):
    sequence, times, copies = [["a"], ["a", "c"], ["b"], ["b"]], [0, 1, 3, 9], 500
    found = gspx.mine(gspx.Database.from_sequences([sequence] * copies, [times] * copies), 1, **options)
    orders = gspx.Database.from_sequences(list(map(list, itertools.permutations(sequence))), [times] * 24)
    table = found.against_chance()
    assert [row.expected / copies for row in table] == pytest.approx(gspx.count(orders, table) / 24, abs=0.03)
    assert [row.excess for row in table] == pytest.approx([row.support - row.expected for row in table])
    assert [row.excess for row in table] == sorted((row.excess for row in table), reverse=True)


def test_an_order_is_significant_and_a_shared_season_or_a_taste_is_not():
    filler = [f"other {n}" for n in range(8)]
    db = [["melon", "peach", *filler]] * 40 + [["peach", "melon", *filler]] * 30
    db += [["phone", "case", *filler]] * 40 + [["case", "phone", *filler]] * 3
    db += [["tea", "tea", *filler]] * 30
    db += [["milk", "bread"]] * 60 + [["bread", "milk"]] * 50
    found = gspx.mine(db, 20, min_items=2, max_gap=1, exclude=filler)
    assert [(row.elements, row.support, row.backwards) for row in found.against_chance(significant=True)] == [
        ((("phone",), ("case",)), 40, 3),
        ((("tea",), ("tea",)), 30, 30),
    ]
    season = gspx.mine(db, 20, min_items=2, max_gap=1, include="melon", exclude=filler)
    assert season.against_chance()[0].p_value < 0.05
    assert "chance (2 tested)" in repr(season.against_chance(significant=True))


@pytest.mark.parametrize("runs", [5, pytest.param(100, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("n_items", "options"),
    [(300, {"min_support": 3}), (300, {"top_k": 10}), (10, {"min_support": 20, "counting": "occurrences"})],
    ids=str,
)
def test_no_order_is_significant_in_noise(n_items, options, runs):
    count = 0
    for seed in range(runs):
        items = np.random.default_rng(seed).integers(n_items, size=9000)
        db = gspx.Database.from_arrays(items, np.arange(9001), np.arange(0, 9001, 30))
        found = gspx.mine(db, min_items=2, max_items=2, max_gap=1, n_jobs=1, **options)
        assert found
        count += len(found.against_chance(significant=True, n_jobs=1)) > 0
    assert count <= runs // 20


def test_backwards_is_the_support_of_the_opposite_order(orders):
    table = gspx.mine(orders, 4, max_gap="90d").against_chance(1)
    opposite = gspx.count(orders, [row.elements[::-1] for row in table], max_gap="90d")
    assert [row.backwards for row in table] == opposite.tolist()


def test_the_seed_alone_decides(orders):
    found = gspx.mine(orders, 8)
    assert found.against_chance(3, 1, n_jobs=1) == found.against_chance(3, 1) != found.against_chance(3, 2)


@pytest.mark.parametrize(
    "options", [{"shuffles": 0}, {"shuffles": 2.5}, {"seed": -1}, {"seed": None}], ids=str
)
def test_bad_shuffles(options):
    with pytest.raises(gspx.InputError, match=next(iter(options))):
        gspx.mine([["a"]], 1).against_chance(**options)


def test_collapsed_data_cannot_be_shuffled(orders):
    found = gspx.mine(orders.collapse().untimed(), 20)
    with pytest.raises(gspx.InputError, match="leave out collapse"):
        found.against_chance()
    assert len(found.against_chance(1, db=orders)) == len(found)


def test_a_result_of_one_row_is_a_funnel_with_its_constraints(orders):
    found = gspx.mine(orders, 8, min_elements=2, max_gap="5d")
    expected = gspx.funnel(orders, found[0].elements, max_gap="5d")
    assert gspx.funnel(orders, found[:1]) == expected != gspx.funnel(orders, found[0])
    with pytest.raises(gspx.InputError, match="one pattern"):
        gspx.funnel(orders, found[:2])
