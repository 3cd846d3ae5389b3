"""Each way to shape a Database against a few lines of pandas."""

import datetime as dt
import itertools
from collections import Counter

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import label_lists, problems

import gspx


def table(db):
    """A row for each transaction."""
    rows = [(name, items) for name, sequence in zip(db.ids, db, strict=True) for items in sequence]
    return pd.DataFrame(rows, columns=["id", "items"]).assign(time=db.ticks)


def check(shaped, ids, expected):
    if shaped.times is None:
        expected = expected.assign(time=expected.groupby("id").cumcount())
    assert list(shaped.ids) == list(ids)
    assert table(shaped).to_numpy().tolist() == expected.to_numpy().tolist()


@settings(max_examples=60)
@given(problems(), label_lists())
def test_before(problem, items):
    rows = table(db := problem.db)
    holds = ~rows["items"].map(set(items).isdisjoint).astype(bool)
    check(db.before(items), db.ids, rows[holds.groupby(rows["id"]).cumsum() == 0])


@settings(max_examples=60)
@given(problems(), st.integers(0, 6))
def test_first(problem, length):
    rows = table(db := problem.db)
    check(
        db.first(length), db.ids, rows[rows["time"] - rows.groupby("id")["time"].transform("min") <= length]
    )


@settings(max_examples=60)
@given(problems().filter(lambda problem: problem.times), st.integers(0, 4))
def test_sessions(problem, pause):
    rows = table(db := problem.db)
    numbers = (rows.groupby("id")["time"].diff() > pause).groupby(rows["id"]).cumsum() + 1
    ids = list(zip(rows["id"], numbers, strict=True))
    check(db.sessions(pause), sorted({*ids, *((name, 1) for name in db.ids)}), rows.assign(id=ids))


@settings(max_examples=150)
@given(problems())
def test_collapse(problem):
    rows = table(db := problem.db)
    check(db.collapse(), db.ids, rows[rows["items"] != rows.groupby("id")["items"].shift()])


@settings(max_examples=30)
@given(problems())
def test_untimed(problem):
    shaped = (db := problem.db).untimed()
    assert (shaped.times, shaped.clock.kind) == (None, "position")
    check(shaped, db.ids, table(db))


@settings(max_examples=60)
@given(problems())
def test_variants(problem):
    db = problem.db.take([0, *range(len(problem.sequences))])
    expected = Counter(tuple(tuple(sorted(items)) for items in sequence) for sequence in db)
    variants = db.variants()
    assert dict(variants) == expected
    assert [(-count, len(elements)) for elements, count in variants] == sorted(
        (-count, len(elements)) for elements, count in expected.items()
    )
    assert variants.to_polars()["elements"].to_list() == [list(map(list, row.elements)) for row in variants]


@settings(max_examples=40)
@given(problems())
def test_durations(problem):
    db = problem.db
    ends = db.sequence_offsets.tolist()
    spans = [int(db.ticks[hi - 1] - db.ticks[lo]) if hi > lo else 0 for lo, hi in itertools.pairwise(ends)]
    assert db.align(db.durations()).tolist() == spans
    assert [row.duration for row in db.durations()] == sorted(spans, reverse=True)


def test_a_variant_has_its_median_duration():
    times = [[dt.date(2025, 1, 1), dt.date(2025, 1, 1 + days)] for days in (9, 1, 4, 2)]
    db = gspx.Database.from_sequences([["a", "b"]] * 3 + [["b", "a"]], times)
    assert db.variants().to_polars()["duration"].dt.total_days().to_list() == [4, 2]
    assert "duration" not in db.untimed().variants().to_polars()


def test_a_long_variant_is_cut_between_its_elements():
    variants = gspx.Database.from_sequences([[f"step number {n}" for n in range(100)]]).variants()
    assert repr(variants).endswith(") → ...") and ") → ...</td>" in variants._repr_html_()


def test_having_keeps_whole_sequences_with_their_ids_and_groups(orders):
    rows = [n for n, sequence in enumerate(orders) if {"ink", "mouse"} & frozenset().union(*sequence)]
    part = orders.having(["ink", "mouse"])
    assert list(part) == list(orders[rows])
    assert (part.ids, part.groups) == (orders[rows].ids, orders[rows].groups)
    assert part.source["shaping"] == "having ink or mouse"
    with pytest.warns(gspx.SlipWarning, match="no item 'inc'"):
        assert not len(orders.having("inc"))
    with pytest.raises(gspx.InputError, match="having names no item"):
        orders.having([])


def test_variants_are_a_table_like_the_others(tmp_path):
    db = gspx.Database.from_sequences([[["b", "a"], "c"], [["a", "b"], "c"], ["c"], []])
    db.variants().write(tmp_path / "variants.csv")
    assert (tmp_path / "variants.csv").read_text("utf-8-sig").splitlines() == [
        "variant,count,share,length",
        '"(a, b) → (c)",2,0.5,2',
        '"",1,0.25,0',
        "(c),1,0.25,1",
    ]
    assert gspx.count(db, db.variants()[[0, 2]]).tolist() == [2, 3]


@settings(max_examples=40)
@given(problems())
def test_a_row_for_each_event(problem):
    rows = table(db := problem.db)
    expected = {(name, time, item) for name, items, time in rows.to_numpy() for item in items}
    assert set(db.to_polars().rows()) == set(map(tuple, db.to_pandas().to_numpy())) == expected


@pytest.mark.parametrize("frame", ["to_polars", "to_pandas"])
def test_a_frame_reads_back(orders, frame):
    columns = {name: name for name in ("sequence", "time", "item", "group")}
    again = gspx.Database.from_frame(getattr(orders, frame)(), **columns)
    assert (list(again), again.ids, again.groups) == (list(orders), orders.ids, orders.groups)
    assert (again.ticks * again.clock.tick == orders.ticks * orders.clock.tick).all()


def test_collapse_compares_sets():
    db = gspx.Database.from_sequences([[["a", "b"], ["b", "a", "b"], ["a", "c"], [], [], "a"], ["a"]])
    assert list(db.collapse()) == [[{"a", "b"}, {"a", "c"}, set(), {"a"}], [{"a"}]]


def test_sessions_keep_their_group(orders):
    groups, split = dict(zip(orders.ids, orders.groups, strict=True)), orders.sessions(dt.timedelta(days=20))
    assert len(split) > len(orders)
    assert [groups[name] for name, _ in split.ids] == list(split.groups)


def test_times_may_be_as_far_apart_as_64_bits_allow():
    db = gspx.Database.from_sequences([["a", "b"]], times=[[-(2**63), 2**63 - 1]])
    assert (len(db.sessions(5)), len(db.sessions(2**70))) == (2, 1)
    assert (len(db.first(5).items), len(db.first(2**70).items)) == (1, 2)


def test_before_takes_whole_numbers_as_texts_and_warns_of_a_misspelt_item():
    db = gspx.Database.from_sequences([[1, 2, 3]])
    assert list(db.before("2")) == [[{1}]]
    with pytest.warns(gspx.SlipWarning, match="no item 9"):
        assert list(db.before(9)) == list(db)


def test_the_source_says_how_the_data_was_shaped(orders):
    assert orders.first("60d").collapse().untimed().source["shaping"] == "first 60d, collapsed, untimed"


@pytest.mark.parametrize("sequences", [[], [[], []]])
def test_empty_data_takes_any_shaping(sequences):
    db = gspx.Database.from_sequences(sequences)
    assert list(db.before("a").first("1d").sessions("1h").collapse().untimed()) == sequences
    assert (len(db.to_polars()), len(db.to_pandas()), len(db.variants())) == (0, 0, bool(sequences))


@pytest.mark.parametrize(
    ("times", "call", "value", "words"),
    [
        (None, "sessions", 5, "needs times"),
        (None, "first", "1d", "no times"),
        ([1, 2], "sessions", "1h", "plain number"),
        ([dt.date(2024, 1, 1), dt.date(2024, 1, 9)], "first", 7, "needs a unit"),
        ([dt.date(2024, 1, 1), dt.date(2024, 1, 9)], "sessions", 7, "needs a unit"),
        ([1, 2], "first", None, "length of time"),
        ([1, 2], "first", -1, "negative"),
        ([1, 2], "sessions", "soon", "duration"),
        (None, "before", [], "names no item"),
        (None, "before", [["a"]], "list of items"),
    ],
)
def test_bad_input(times, call, value, words):
    db = gspx.Database.from_sequences([["a", "b"]], times and [times])
    with pytest.raises(gspx.InputError, match=words):
        getattr(db, call)(value)


@pytest.mark.parametrize("frame", ["to_polars", "to_pandas"])
def test_sessions_read_back(orders, frame):
    rows = getattr(split := orders.sessions("20d"), frame)()
    assert set(zip(rows["id"], rows["session"], strict=True)) == set(split.ids)
    again = gspx.Database.from_frame(rows, sequence="sequence", time="time", item="item")
    assert again.variants() == split.variants()


def test_limits_pass_between_plain_lists_and_whole_times():
    lists, timed = [["a", "b"]], gspx.Database.from_sequences([["a", "b"]], [[1, 2]])
    for mined, other in ((lists, timed), (timed, lists)):
        assert gspx.count(other, gspx.mine(mined, 1, max_gap=1)).tolist() == [1] * 3


def test_steps_are_never_taken_for_times(tmp_path):
    timed = gspx.Database.from_sequences([["a", "b"]], [[0, 5]])
    for mined, other, words in (
        (timed.untimed(), timed, "count steps"),
        (timed, timed.untimed(), "are times"),
    ):
        gspx.mine(mined, 1, max_gap=5).write(tmp_path / "found.json")
        found = gspx.load(tmp_path / "found.json")
        assert gspx.count(mined, found).tolist() == gspx.count(other, found, max_gap=9).tolist() == [1] * 3
        for call in (gspx.count, gspx.evaluate, lambda db, found: found.matches(db)):
            with pytest.raises(gspx.InputError, match=words):
                call(other, found)
