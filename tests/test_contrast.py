import contextlib
import tracemalloc

import brute
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats
from strategies import problems

import gspx
from gspx.analysis.significance import ExactTest


@settings(max_examples=100)
@given(problems(), st.lists(st.sampled_from("xyz"), min_size=5, max_size=5), st.sampled_from([1, 2]))
def test_against_brute_force(problem, groups, min_support):
    groups = groups[: len(problem.sequences)]
    assume(len(set(groups)) > 1)
    parts = {
        name: [s for s, g in zip(problem.timed, groups, strict=True) if g == name] for name in set(groups)
    }
    supports = {
        name: dict(brute.mine(part, max_items=3, **problem.constraints)) for name, part in parts.items()
    }
    frequent = {p for found in supports.values() for p, n in found.items() if n >= min_support}
    table = gspx.contrast(problem.db, groups, min_support, max_items=3, **problem.constraints)
    assert len(table) == len(frequent)
    assert {row.elements: row.supports for row in table} == {
        p: {name: found.get(p, 0) for name, found in supports.items()} for p in frequent
    }


def test_ratio_and_corrected_p_value():
    sequences = [["a", "c"]] * 9 + [["b", "c"]] * 1 + [["a", "c"]] * 4 + [["b", "c"]] * 16
    table = gspx.contrast(sequences, ["ill"] * 10 + ["well"] * 20, "50%", max_items=1)
    p = stats.fisher_exact([[9, 1], [4, 16]]).pvalue
    assert {row.elements[0][0]: row[1:4] for row in table} == {
        "a": ("ill", 4.5, pytest.approx(3 * p)),
        "b": ("well", 8, pytest.approx(3 * p)),
        "c": ("ill", 1, 1),
    }
    assert table.to_pandas()["share_ill"].tolist()[-1] == table.to_polars()["share_well"][-1] == 1


@pytest.mark.parametrize("sizes", [(5, 9), (30, 30), (4000, 9000), (40, 50, 60)])
def test_p_values_are_scipys(sizes):
    rng = np.random.default_rng(0)
    supports = np.vstack(
        [rng.binomial(sizes, 0.4, (30, len(sizes))), rng.integers(1, sizes, (30, len(sizes)))]
    )
    expected = []
    for row in supports:
        g = stats.hypergeom.logpmf(row, sum(sizes), row.sum(), sizes).argmin()
        rest = row.sum() - row[g]
        table = [[row[g], sizes[g] - row[g]], [rest, sum(sizes) - sizes[g] - rest]]
        expected.append(min(stats.fisher_exact(table).pvalue * (len(sizes) if len(sizes) > 2 else 1), 1))
    assert ExactTest(np.array(sizes)).p_values(supports) == pytest.approx(expected, rel=1e-6, abs=1e-290)


def test_groups_by_column_by_id_and_by_position(orders):
    by_id = dict(zip(orders.ids[::-1], orders.groups[::-1], strict=True))
    expected = list(gspx.contrast(orders, min_support="10%"))
    assert expected[0].elements[-1] == ("ink",)
    for groups in (orders.groups, np.array(orders.groups), by_id, pd.Series(by_id)):
        assert list(gspx.contrast(orders, groups, "10%")) == expected


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        (None, "give groups"),
        ([1], "1 group labels"),
        ([1, 1], "2 to 100"),
        ([1, None], "1 has no group"),
        ({0: 1}, "no group"),
    ],
)
def test_bad_groups(groups, message):
    with pytest.raises(gspx.InputError, match=message):
        gspx.contrast([["a"], ["b"]], groups, 1)


def test_a_series_goes_by_its_index_unless_that_numbers_its_rows():
    db = gspx.Database.from_frame(
        pd.DataFrame({"s": list("1234"), "i": list("aabb")}), sequence="s", item="i"
    )
    for groups in (pd.Series({3: "y", 4: "y", 1: "x", 2: "x"}), pd.Series(list("xxyy"))):
        assert {row.elements: row.group for row in gspx.contrast(db, groups, 1)} == {
            (("a",),): "x",
            (("b",),): "y",
        }
    for groups, message in [
        (pd.Series(list("xxyy"), [1, 2, 3, 9]), "'4' has no group"),
        (pd.Series(list("xxyy"), [1, 1, 2, 3]), "repeats an id"),
    ]:
        with pytest.raises(gspx.InputError, match=message):
            gspx.contrast(db, groups, 1)
    with pytest.raises(gspx.InputError, match="5 group labels"):
        gspx.contrast([["a"], ["b"]], pd.Series(list("xyxyx")), 1)


def test_two_of_a_small_group_are_no_finding():
    sequences = [["common", f"rare {n // 2}"] for n in range(1050)]
    groups = np.arange(1050) % 2
    groups[:2] = groups[10:46:2] = 2
    assert gspx.contrast(sequences, groups, "10%")[0].p_value > 0.05
    groups[groups == 1] = 0
    assert gspx.contrast(sequences, groups, "10%")[0].p_value > 0.05


@pytest.mark.parametrize("groups", [2, 3])
def test_a_stark_difference_counts_though_it_barely_reaches_the_support(groups):
    sequences = [["a", "x"]] * 50 + [["a"]] * (100 * groups - 50)
    table = gspx.contrast(sequences, np.arange(groups).repeat(100), "50%")
    assert (table[0].elements, table[0].p_value < 1e-10) == ((("x",),), True)


@pytest.mark.parametrize("total", [3, 6, 14, 40, 150])
def test_the_chance_of_being_chosen_is_close_and_never_too_high(total):
    sizes, thresholds = [300, 120, 30], np.array([30, 12, 3])
    splits = np.array([(a, b, total - a - b) for a in range(total + 1) for b in range(total + 1 - a)])
    splits = splits[(splits >= thresholds).any(axis=1)]
    exact = stats.multivariate_hypergeom.pmf(splits, sizes, total).sum()
    (bound,) = ExactTest(np.array(sizes)).chance_of_reaching(np.array([total]), thresholds)
    assert 0.7 * exact < bound <= exact * (1 + 1e-9)


@pytest.mark.parametrize("min_support", [None, "10%"])
def test_top_k_is_the_first_rows_of_the_table(min_support):
    sequences = [list("abc")] * 60 + [list("abcx")] * 40 + [list("abc")] * 100
    groups = [0] * 100 + [1] * 100
    top = gspx.contrast(sequences, groups, min_support, top_k=5)
    assert top == gspx.contrast(sequences, groups, min_support or 1)[:5]
    assert all(row.elements[-1] == ("x",) and row.p_value < 1e-9 for row in top)


def test_without_a_support_each_groups_commonest_are_compared():
    sequences = [list(range(11)), list(range(20, 31))]
    assert gspx.contrast(sequences, [0, 1], top_k=1).n_tested == 2000
    assert len(gspx.contrast(sequences, [0, 1], top_k=2500)) == 2500


@pytest.mark.parametrize(("limit", "value"), [("max_patterns", 5000), ("memory_limit", "10MB")])
def test_limits_are_for_all_groups_together(limit, value):
    sequences = [list(range(start, start + 9)) for start in range(0, 900, 9)]
    assert len(gspx.mine(sequences[:1], 1, n_jobs=1, **{limit: value})) == 511
    with pytest.raises(gspx.LimitError, match=limit) as caught:
        gspx.contrast(sequences, range(100), 1, n_jobs=1, **{limit: value})
    assert len(caught.value.partial) == 0


def test_the_timeout_still_runs_while_patterns_are_tested(monkeypatch):
    now, test = [0], ExactTest.p_values

    def late(self, supports):
        now[0] = 100
        return test(self, supports)

    monkeypatch.setattr("time.monotonic", lambda: now[0])
    monkeypatch.setattr(ExactTest, "p_values", late)
    with pytest.raises(gspx.LimitError, match="timeout"):
        gspx.contrast([["a"], ["b"]], [0, 1], 1, timeout=10)


@pytest.mark.slow
@pytest.mark.parametrize(("min_support", "limit"), [(2, 100), (5, 100), (6, 100), (6, 20)])
def test_the_peak_is_within_the_memory_limit(shared, min_support, limit):
    db = gspx.read(shared / "data" / "kosarak.spmf.gz")
    tracemalloc.start()
    try:
        with contextlib.suppress(gspx.LimitError):
            gspx.contrast(db, np.arange(len(db)) % 100, min_support, max_items=8, memory_limit=f"{limit}MB")
        assert tracemalloc.get_traced_memory()[1] < 1.25e6 * limit
    finally:
        tracemalloc.stop()


def two_habits(seed):
    """Amid noise, one group has "x" more often, and the other "p" before "q"."""
    rng, groups = np.random.default_rng(seed), np.arange(2000) % 2
    sequences = rng.choice(list("abcd"), (len(groups), 5)).tolist()
    for sequence, group in zip(sequences, groups, strict=True):
        sequence[4:4] = ["q", "p"] if rng.random() < 0.3 + 0.3 * group else ["p", "q"]
        sequence[2:2] = ["x"] * int(rng.random() < 0.1 + 0.6 * group)
    return sequences, groups


@pytest.mark.parametrize("options", [{}, {"min_support": "5%", "max_items": 3, "distinct": True}], ids=str)
@pytest.mark.parametrize("seed", range(3))
def test_each_difference_is_one_distinct_row(seed, options):
    first, second = gspx.contrast(*two_habits(seed), **options)
    assert (first.elements, first.group) == ((("x",),), 1)
    assert {"p", "q"} <= {item for (item,) in second.elements}


def test_distinct_rows_are_rows_of_the_whole_table():
    options = {"min_support": "5%", "max_items": 3}
    (row,) = gspx.contrast(*two_habits(0), distinct=True, top_k=1, **options)
    assert row == gspx.contrast(*two_habits(0), **options)[0]
    with pytest.raises(gspx.InputError, match="distinct must"):
        gspx.contrast(*two_habits(0), distinct="yes")


def test_groups_that_do_not_differ_have_no_distinct_rows():
    table = gspx.contrast(two_habits(0)[0], np.arange(2000) < 1000)
    assert not table and "differ in none" in repr(table) and table.shares().shape == (0, 2)


def test_the_group_that_lacks_a_pattern_is_named():
    sequences = [["a"]] * 99 + [[]] + [["a"]] * 98 + [[]] * 2 + [["a"]] * 10 + [[]] * 90
    (row,) = gspx.contrast(sequences, np.repeat(list("xyz"), 100))
    assert (row.group, row.ratio) == ("z", pytest.approx(0.1 / 0.985))


def test_p_values_too_small_for_a_float_keep_their_order_and_do_not_print_as_zero():
    sequences = [["strong", "rare"]] * 1500 + [["strong"]] * 3500 + [["strong"]] * 10 + [[]] * 4990
    table = gspx.contrast(sequences, np.arange(10_000) // 5000, 1, max_items=1)
    assert [row.elements[0][0] for row in table] == ["strong", "rare"]
    assert repr(table).count("<1e-290") == 2


def test_printing_never_cuts_a_pattern():
    names = [f"a rather long name of an item, number {n}" for n in range(6)]
    table = gspx.contrast([names] * 30, [f"group {n}" for n in range(30)], 1, closed=True)
    header, row = repr(table).splitlines()[1:]
    assert header.startswith("p_value") and header.endswith("...  pattern")
    assert row.endswith(str(gspx.Pattern(table[0].elements, 0)))


def test_occurrences_are_not_compared():
    with pytest.raises(gspx.InputError, match="shares of sequences"):
        gspx.contrast([["a"], ["b"]], [0, 1], 1, counting="occurrences")
