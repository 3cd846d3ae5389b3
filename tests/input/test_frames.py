import datetime as dt
import os
import subprocess
import sys
import warnings
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from input.samples import contents

import gspx

LIBRARIES = {
    "polars": pl.DataFrame,
    "lazy": pl.LazyFrame,
    "pandas": pd.DataFrame,
    "pandas objects": lambda data: pd.DataFrame(data, dtype=object),
    "pandas on Arrow": lambda data: pa.table(data).to_pandas(types_mapper=pd.ArrowDtype),
    "Arrow table": pa.table,
    "Arrow batch": pa.RecordBatch.from_pydict,
    "DuckDB": lambda data: duckdb.from_arrow(pa.table(data)),
}
LOG = {"s": [2, 1, 1, 1, 1], "t": [7, 5, 3, 5, 5], "i": ["c", "b", "c", "a", "b"]}


@pytest.fixture(params=LIBRARIES)
def frame(request):
    return LIBRARIES[request.param]


def load(frame, **options):
    return gspx.Database.from_frame(frame, **{"sequence": "s", "time": "t", "item": "i", **options})


def test_equal_times_merge(frame):
    db = load(frame(LOG))
    assert contents(db) == {1: [(3, {"c"}), (5, {"a", "b"})], 2: [(7, {"c"})]}
    assert [type(value) for value in (*db.ids, *db.labels)] == [int, int, str, str, str]


def test_row_order_as_data(frame):
    assert contents(load(frame(LOG), ties="order"))[1] == [(3, {"c"}), (5, {"b"}), (5, {"a"}), (5, {"b"})]
    assert load(frame(LOG), time=None)[0] == [{"b"}, {"c"}, {"a"}, {"b"}]


def test_list_column(frame):
    data = frame(
        {"s": [1, 1, 1, 1, 1], "t": [2, 1, 1, 3, 4], "i": [["a", "b"], ["c", None], ["d"], [], None]}
    )
    assert contents(load(data)) == {1: [(1, {"c", "d"}), (2, {"a", "b"})]}
    assert load(data, ties="order")[0] == [{"c"}, {"d"}, {"a", "b"}]
    assert load(data, time=None)[0] == [{"a", "b"}, {"c"}, {"d"}]
    assert load(data).skipped_rows == 1


def test_an_id_with_an_empty_list_stays(frame):
    db = load(frame({"s": [1, 2, 3], "t": [1, None, 1], "i": [["a"], [], None], "g": [*"xyz"]}), group="g")
    assert (contents(db), db.groups) == ({1: [(1, {"a"})], 2: []}, ("x", "y"))


def test_missing_values_are_no_items(frame):
    db = load(
        frame({"s": ["x", None, "y", "x", ""], "t": [1, None, 3, 4, 5], "i": [1.5, 2, np.nan, None, 3]})
    )
    assert (contents(db), db.skipped_rows, db.labels) == ({"x": [(1, {1.5})]}, 4, (1.5,))


@pytest.mark.parametrize(
    "times",
    [
        [dt.date(2024, 1, 2), dt.date(1969, 1, 1)],
        [dt.datetime(2024, 1, 2, 3, 4, 5, 6), dt.datetime(1700, 1, 1)],
        [2**63 - 1, -(2**63) + 1],
        [0.4, 0.1],
    ],
)
def test_kinds_of_time(frame, times):
    db = load(frame({"s": [1, 1], "t": times, "i": ["a", "b"]}))
    assert contents(db) == {1: [(times[1], {"b"}), (times[0], {"a"})]}


@pytest.mark.parametrize("frame", [pl.DataFrame, pd.DataFrame, pa.table])
def test_elapsed_times(frame):
    db = load(frame({"s": [1], "t": [dt.timedelta(hours=1)], "i": ["a"]}))
    assert contents(db) == {1: [(dt.timedelta(hours=1), {"a"})]}


def test_zones_are_instants():
    local = pd.Series(["2024-10-27 00:30Z", "2024-10-27 01:10Z"], dtype="datetime64[s, UTC]")
    data = pd.DataFrame({"s": 1, "t": local.dt.tz_convert("Europe/Paris"), "i": ["a", "b"]})
    for db in load(data), load(pl.from_pandas(data)):
        assert db.clock.utc
        assert contents(db)[1] == [
            (dt.datetime(2024, 10, 27, 0, 30), {"a"}),
            (dt.datetime(2024, 10, 27, 1, 10), {"b"}),
        ]


@pytest.mark.parametrize("frame", [pa.table, pa.RecordBatch.from_pydict, LIBRARIES["pandas on Arrow"]])
def test_a_half_hour_offset(frame):
    instant = dt.datetime(2024, 2, 25, 8)
    data = frame({"s": [1], "t": pa.array([instant], pa.timestamp("us", "+05:30")), "i": ["a"]})
    assert (contents(load(data)), load(data, time=None)[0]) == ({1: [(instant, {"a"})]}, [{"a"}])


def test_duckdb_needs_no_pyarrow():
    script = (
        "import sys; sys.modules['pyarrow'] = None; import duckdb, gspx; "
        "print(gspx.Database.from_frame(duckdb.sql('select 1 s, 2 i'), sequence='s', item='i')[0])"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("[frozenset({2})]\n", "")


@pytest.mark.parametrize("date", ["25/02/2024", 20240225, dt.date(2024, 2, 25), dt.datetime(2024, 2, 25)])
@pytest.mark.parametrize("clock", ["8:26 AM", dt.time(8, 26)])
def test_a_date_and_a_time_of_day(frame, date, clock):
    db = load(frame({"s": [1], "d": [date], "t": [clock], "i": ["a"]}), time=["d", "t"])
    assert contents(db) == {1: [(dt.datetime(2024, 2, 25, 8, 26), {"a"})]}


def test_where(frame):
    data = frame({**LOG, "ok": [True, True, False, True, True]})
    db = load(data, where={"s": "1", "i": ["b", "c"], "ok": "true"})
    assert (contents(db), db.skipped_rows) == ({1: [(5, {"b"})]}, 0)
    with pytest.warns(gspx.SlipWarning, match="no row has 'z' in the column 'i'"):
        assert load(data, where={"i": {"a", "z"}}).labels == ("a",)


def test_missing(frame):
    db = load(frame({"s": [1, -1, 1], "t": [1, 2, 3], "i": ["a", "b", "-"]}), missing=["-1", "-"])
    assert (contents(db), db.skipped_rows) == ({1: [(1, {"a"})]}, 2)


@pytest.mark.parametrize("word", ["NULL", r"\N", "nan", "NA", "None", "#N/A"])
@pytest.mark.parametrize("others", [["17", "18"], ["17", "18", "XX"], ["ABC", "DEF"]])
def test_a_word_for_no_id_is_refused(word, others):
    data = pl.DataFrame({"s": [word, *others], "t": 1, "i": "a"})
    with pytest.raises(gspx.InputError, match=r"may stand for no id.*missing="):
        load(data)
    assert (len(load(data, missing=[word])), len(load(data, missing=[]))) == (len(others), len(others) + 1)


def test_na_among_codes_is_a_name_and_null_as_an_item_is_pointed_out():
    with pytest.warns(gspx.SlipWarning, match="'NULL' counts as an item"):
        assert load(pl.DataFrame({"s": ["NA", "DE"], "t": 1, "i": "NULL"})).ids == ("DE", "NA")


def test_ignore_case_takes_the_commonest_spelling(frame):
    data = frame({"s": ["ann", "ANN", "ann", "bo"], "t": [1, 2, 3, 1], "i": ["tea", "TEA", "mug", "tea"]})
    with warnings.catch_warnings(action="error", category=gspx.SlipWarning):
        db = load(data, ignore_case=True)
    assert (db.ids, list(db)) == (("ann", "bo"), [[{"tea"}, {"tea"}, {"mug"}], [{"tea"}]])


def test_split(frame):
    cells = ["a, b,", "['c', \"d, e\"]", "{f,NULL}", "", "[]"]
    db = load(frame({"s": [1, 1, 1, 2, 3], "i": cells}), time=None, split=",", missing=["NULL"])
    assert list(db) == [[{"a", "b"}, {"c", "d, e"}, {"f"}], [], []]


def test_wide(frame):
    data = frame(
        {
            "p2": ["a", "b+c", None],
            "s": [7, 8, 9],
            "g": [*"xxy"],
            "p1": [None] * 2 + [""],
            "p3": ["b", None, None],
        }
    )
    db = gspx.Database.from_frame(data, sequence="s", group="g", wide=True, split="+")
    assert contents(db) == {7: [(1, {"a"}), (3, {"b"})], 8: [(1, {"b", "c"})], 9: []}
    assert (db.groups, db.skipped_rows) == (("x", "x", "y"), 0)
    untimed = gspx.Database.from_frame(data, sequence="s", group="g", wide=True, time=False)
    assert contents(untimed)[7] == [(0, {"a"}), (1, {"b"})]


@pytest.mark.parametrize("times", [pd.array([0.1, 0.4], "Float32"), [Decimal("0.10"), Decimal("0.40")]])
def test_decimals_as_typed(times):
    data = pd.DataFrame({"s": 1, "t": times, "i": ["a", "b"]})
    for db in load(data), load(pl.from_pandas(data)):
        assert contents(db)[1] == [(0.1, {"a"}), (0.4, {"b"})]


def test_integers_as_dates(frame):
    db = load(frame({"s": [1], "t": [20240225], "i": ["a"]}), time_format="%Y%m%d")
    assert contents(db) == {1: [(dt.date(2024, 2, 25), {"a"})]}
    for time in 20240225, 20240225.0:
        assert contents(load(frame({"s": [1], "t": [time], "i": ["a"]}))) == contents(db)
    db = load(frame({"s": [1], "t": [86401], "i": ["a"]}), time_format="epoch")
    assert contents(db) == {1: [(dt.datetime(1970, 1, 2, 0, 0, 1), {"a"})]}


def test_categories_that_are_not_used_are_not_labels():
    kinds = ["z", "c", "b", "a"]
    for data in (
        pd.DataFrame(LOG).astype({"i": pd.CategoricalDtype(kinds), "s": "category", "t": "category"}),
        pl.DataFrame(LOG).cast({"i": pl.Enum(kinds)}),
        pl.DataFrame(LOG).cast({"i": pl.Categorical}),
    ):
        db = load(data)
        assert (contents(db), db.labels) == (contents(load(pl.DataFrame(LOG))), ("a", "b", "c"))


def test_mixed_labels_and_a_shuffled_index():
    data = pd.DataFrame({0: [1, 1, 1], 1: [np.int64(7), "7", ("a", " b")]}, index=[5, 5, 2])
    db = gspx.Database.from_frame(data, sequence=0, item=1)
    assert db[0] == [{7}, {"7"}, {"a", " b"}]
    assert {type(label) for label in db.labels} == {int, str}


def test_a_long_frame_gives_the_same_arrays_in_any_order():
    rng = np.random.default_rng(0)
    data = pl.DataFrame({name: rng.integers(0, 900, 150_000) for name in "sti"}).cast(
        {"s": pl.String, "i": pl.String}
    )
    first, second = load(data), load(data.sample(fraction=1, shuffle=True, seed=0))
    assert first.ids == second.ids == first.labels == tuple(map(str, range(900)))
    assert np.array_equal(first.items, second.items) and np.array_equal(first.times, second.times)
    assert set().union(*first[5]) == set(data.filter(s="5")["i"])
    assert len(first.items) == data.n_unique()


def test_no_rows():
    assert len(load(pl.DataFrame(LOG).clear())) == len(load(pd.DataFrame(LOG).head(0), time=None)) == 0


def test_groups(frame):
    assert load(frame({**LOG, "g": ["y", None, "x", "x", None]}), group="g").groups == ("x", "y")
    with pytest.raises(gspx.InputError, match="sequence 1 has both 'x' and 'z'"):
        load(frame({**LOG, "g": ["y", "x", "x", "x", "z"]}), group="g")
    with pytest.raises(gspx.InputError, match="sequence 2 has no value"):
        load(frame({**LOG, "g": [None, "x", "x", "x", "x"]}), group="g")


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({}, {"item": "sku"}, "no column 'sku'; choose from 's', 't', 'i'"),
        (
            {"t": [1, 2, None, 4, 5], "i": [None, *"abcd"]},
            {},
            r"row 2 \(counting from 0\), column 't'.*missing",
        ),
        ({"t": ["2024-01-01"] * 4 + ["x"]}, {}, "row 4 .*'x' cannot be read"),
        ({"t": [True] * 5}, {}, "numbers"),
        ({"i": [{"a": 1}] * 5}, {}, "give it plain texts or numbers"),
        ({"s": [[1, 2]] * 5}, {}, "can serve only as items"),
        ({}, {"time": None, "time_format": "epoch"}, "needs a time column"),
        ({"t": [dt.date(2024, 1, 2)] * 5}, {"time_format": "%Y-%d-%m"}, "leave out time_format"),
        ({}, {"where": {"i": "z"}}, "keeps no row, as no row has 'z'"),
        ({}, {"where": "i=a"}, "where maps a column"),
        ({}, {"missing": [3]}, "row 2 .*the time is missing"),
        ({}, {"split": ""}, "split is the text between"),
        ({}, {"item": ["i", "t"]}, "only time takes a list"),
        ({"n": [250] * 5}, {"time": ["t", "n"]}, "not a date and a time of day"),
        ({}, {"wide": True}, "name no columns but sequence and group"),
        ({}, {"wide": True, "item": None, "time": None}, "row 2 .* repeats the id 1"),
        ({}, {"ties": "first"}, "ties must be"),
    ],
)
def test_refusals(frame, changes, options, message):
    with pytest.raises(gspx.InputError, match=message):
        load(frame({**LOG, **changes}), **options)


def test_what_is_not_a_frame():
    with pytest.raises(gspx.InputError, match="not str: files go to gspx"):
        load("orders.csv")


def test_one_stream(frame):
    db = load(frame(LOG), sequence=False)
    assert (contents(db), db.merged_events) == ({0: [(3, {"c"}), (5, {"a", "b"}), (7, {"c"})]}, 1)
    assert list(load(frame(LOG), sequence=False, time=False)) == [[{item} for item in LOG["i"]]]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_reading_in_a_forked_child_fails_at_once(examples):
    script = f"""
import multiprocessing, gspx, pandas
def read(): gspx.read({str(examples / "orders.csv")!r}, sequence="customer", item="product")
def from_frame(): gspx.Database.from_frame(pandas.DataFrame({{"i": ["a"]}}), sequence=False, item="i")
read()
for target in read, from_frame:
    child = multiprocessing.get_context("fork").Process(target=target, daemon=True)
    child.start()
    child.join(30)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stderr.count("RuntimeError: this process was forked") == 2


def test_the_refusal_names_every_word_for_no_id():
    data = pl.DataFrame({"s": ["1", "NULL", r"\N", "[NULL]", "none", "."], "t": 1, "i": "a"})
    words = [".", "NULL", "[NULL]", r"\N", "none"]
    with pytest.raises(gspx.InputError) as caught:
        load(data)
    assert f"missing={words!r} (--missing '.' --missing 'NULL' " in str(caught.value)
    assert load(data, missing=words).ids == ("1",)


def test_missing_ignores_case_when_names_do():
    data = pl.DataFrame({"s": ["1", "NULL", "null"], "t": 1, "i": "a,Null"})
    db = load(data, missing=["NULL"], ignore_case=True, split=",")
    assert contents(db) == {"1": [(1, {"a"})]}


@pytest.mark.parametrize(
    ("items", "cells"),
    [
        ({"tea"}, ["('tea',)", 'c("tea")', "['tea']", "tea"]),
        ({"a b", "c"}, ["['a b' 'c']", "['a b'\n 'c']", "frozenset({'a b', 'c'})", 'c("a b", "c")']),
        ({"a b", "c"}, ["[np.str_('a b'), np.str_('c')]", "array(['a b', 'c'], dtype='<U3')", "[a b, c]"]),
        ({"1", "20"}, ["[ 1 20]", "(1, 20)", "c(1, 20)", "[np.int64(1), np.int64(20)]"]),
        ({"a [xl]", "kid's"}, ["['a [xl]', \"kid's\"]"]),
        ({"[sale] a", "b [xl]"}, ["[sale] a,b [xl]"]),
        ({"(new) a", "b (xl)"}, ["(new) a,b (xl)"]),
        ({"(other)"}, ["(other)"]),
        (set(), ["set()", "()", "character(0)", "array([], dtype=object)"]),
    ],
)
def test_printed_baskets(items, cells):
    db = load(pl.DataFrame({"s": range(len(cells)), "t": 1, "i": cells}), split=",")
    assert list(db) == [[items] if items else []] * len(cells)


@pytest.mark.parametrize("cells", [["tea,mug", "tea", "mug"], [["tea", "mug"], ["tea"], ["mug"]]])
def test_where_looks_into_baskets(cells):
    db = load(pl.DataFrame({"s": [1, 1, 2], "t": [1, 2, 1], "i": cells}), split=",", where={"i": "tea"})
    assert (contents(db), db.skipped_rows) == ({1: [(1, {"tea"}), (2, {"tea"})]}, 0)


def test_an_empty_basket_is_no_skipped_row():
    db = load(pl.DataFrame({"s": [1, 2, 3], "t": 1, "i": [["a"], [], None]}))
    assert (list(db), db.skipped_rows) == ([[{"a"}], []], 1)


@pytest.mark.parametrize("odd", ["007", "+7", "-0", "-7", "7.0", "7e0", "\u0667", "9" * 18, "9" * 30, "8"])
def test_numerals_in_text_keep_their_spelling(odd):
    cells = ["7", odd, *map(str, range(300))]
    db = load(pl.DataFrame({"s": cells, "t": range(len(cells)), "i": cells}))
    assert set(db.ids) == set(db.labels) == set(cells)
    assert all(items == {name} for name, sequence in zip(db.ids, db, strict=True) for items in sequence)
