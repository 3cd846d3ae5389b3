"""The forms of an outcome, what is seen of an event's sequences, limits, and bad input."""

import datetime as dt
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import gspx
from gspx import InputError, predictors
from gspx.search.predictors.finder import Finder

RNG = np.random.default_rng(0)
LOG = RNG.choice(list("abcdefgh"), (400, 4)).tolist()
HAS = {item: np.array([item in sequence for sequence in LOG]) for item in "abc"}
NUMBER = 3.0 * HAS["a"] - 2 * HAS["b"] + RNG.normal(size=400)
LABEL = RNG.random(400) < 0.1 + 0.7 * HAS["a"]


def patterns(found):
    return ["".join(item for element in row.elements for item in element) for row in found]


@pytest.mark.parametrize("kind", [np.asarray, np.ndarray.tolist, list, pd.Series, pl.Series])
def test_durations_are_seconds_that_print_as_durations(kind):
    outcome = np.where(HAS["a"], 30, 120).astype("m8[m]").astype("m8[ms]")
    found = predictors(LOG, kind(outcome))
    assert [row[2:5] for row in found] == [pytest.approx((1800, 7200, -5400))]
    assert "of the mean duration" in repr(found) and "30m       2h  -1h 30m" in repr(found)


@pytest.mark.parametrize("kind", [np.asarray, np.ndarray.tolist, list, pd.Series])
def test_a_missing_duration_is_refused(kind):
    with pytest.raises(InputError, match="sequence 1 is missing"):
        predictors([["a"], ["b"]], kind(np.array([5, "NaT"], "m8[s]")))


def test_an_empty_table_says_what_it_means():
    found = predictors(LOG, NUMBER, adjust=NUMBER)
    assert repr(found).endswith("No pattern holds up on the 120 held-out sequences.")
    assert "No pattern" not in repr(predictors(LOG, NUMBER)[:0])


def test_the_table(tmp_path):
    found = predictors(LOG, NUMBER)
    assert patterns(found) == ["a", "b"]
    assert [row.effect for row in found] == pytest.approx([3, -2], abs=0.6)
    assert all(row.p_value < 1e-6 and row.exact for row in found)
    assert (
        gspx.count(LOG, found).tolist() == [row.support for row in found] == [HAS["a"].sum(), HAS["b"].sum()]
    )
    names = ["pattern", "elements", "support", "with", "without", "effect", "p_value", "exact", "low", "high"]
    assert list(found.to_pandas()) == names
    assert predictors(LOG, NUMBER, holdout=0).to_polars().columns == [*names[:6], "exact"]
    assert pickle.loads(pickle.dumps(found)) == found
    assert repr(found[1:]).startswith("<Predictors: 1, of the mean outcome>\nsupport")
    for format in found.formats:
        found.write(tmp_path / f"some.{format}")
        predictors(LOG, NUMBER, min_support=500).write(tmp_path / f"none.{format}")
    assert pl.read_csv(tmp_path / "some.csv")["effect"].to_list() == [row.effect for row in found]


@pytest.mark.parametrize("outcome", [NUMBER, LABEL], ids=["number", "label"])
def test_the_split_goes_by_the_seed_and_not_by_the_order_of_the_rows(outcome):
    order = np.random.default_rng(1).permutation(len(LOG))
    found = predictors(LOG, outcome, adjust=HAS["c"])
    assert found == predictors([LOG[row] for row in order], outcome[order], adjust=HAS["c"][order])
    assert found != predictors(LOG, outcome, adjust=HAS["c"], seed=1)


def test_the_forms_of_an_outcome():
    found, words = predictors(LOG, LABEL), np.where(LABEL, "yes", "no")
    ids = [f"case {row}" for row in range(len(LOG))]
    frame = pl.DataFrame({"id": ids, "item": LOG, "label": words}).explode("item")
    db = gspx.Database.from_frame(frame, sequence="id", item="item", time=False, group="label")
    by_id = dict(zip(ids[::-1], words[::-1].tolist(), strict=True))
    for outcome in (None, by_id, pd.Series(by_id)):
        assert predictors(db, outcome) == found
    for outcome in (LABEL[:, None], pl.Series(LABEL), iter(LABEL.tolist()), [str(int(one)) for one in LABEL]):
        assert predictors(LOG, outcome) == found
    assert predictors(db).meaning == "the share that is 'yes'"


@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e140, 0), (1, 1e12)])
def test_units_make_no_difference(scale, offset):
    found, plain = predictors(LOG, NUMBER * scale + offset), predictors(LOG, NUMBER)
    assert patterns(found) == patterns(plain)
    assert [row.effect / scale for row in found] == pytest.approx([row.effect for row in plain], rel=1e-3)
    assert len(repr(found)) < 400


def test_the_forms_of_adjust():
    found = predictors(LOG, NUMBER, adjust=np.column_stack([HAS["a"], HAS["c"]]))
    assert patterns(found) == ["b"]
    columns = {"a": np.where(HAS["a"], "yes", "no").tolist(), "c": HAS["c"].tolist()}
    rows = list(zip(*columns.values(), strict=True))
    for adjust in (columns, pd.DataFrame(columns), pl.DataFrame(columns), rows, dict(enumerate(rows))):
        assert predictors(LOG, NUMBER, adjust=adjust) == found
    assert patterns(predictors(LOG, NUMBER, adjust=[f"kind {k}" for k in 2 * HAS["a"] + HAS["b"]])) == []
    assert patterns(predictors(LOG, NUMBER, adjust=NUMBER)) == []


def test_an_event_may_be_a_kind_of_item():
    sequences = [["a", "sell", "x"], ["a", "swap", "x"], ["b", "x"], ["b"]]
    taxonomy = {"sell": "deal", "swap": "deal"}
    (row,) = predictors(sequences, event="deal", taxonomy=taxonomy, holdout=0)
    assert (row.elements, row.with_, row.without) == ((("a",),), 1, 0)
    assert [row] == list(predictors(sequences, event=["sell", "swap"], exclude="sell", holdout=0))


def test_observe_leaves_out_those_that_ended_or_met_the_event():
    sequences = [
        ["b", "stop", "c"],
        ["b", "c"],
        [],
        ["b", "a", "stop"],
        ["b", "a", "c", "stop"],
        ["b", "c", "a"],
    ]
    times = [[0, 5, 9], [0, 5], [], [0, 5, 6], [10, 11, 16, 17], [0, 5, 6]]
    db = gspx.Database.from_sequences(sequences, times)
    (row,) = predictors(db, event="stop", observe=5, holdout=0, adjust=[None, None, None, 1, 1, 1])
    assert (row.elements, row.support, row.with_, row.without) == ((("a",),), 2, 1, 0)


def test_sequences_that_are_all_empty_or_alike_give_no_row(backend):
    for sequence in ([], ["a"]):
        assert not predictors([sequence] * 400, NUMBER, backend=backend)


@pytest.mark.parametrize("limit", [{"timeout": 1e-9}, {"memory_limit": 1000}], ids=str)
def test_a_limit_gives_a_table(limit):
    with pytest.raises(gspx.LimitError, match=next(iter(limit))) as caught:
        predictors(LOG, NUMBER, **limit)
    assert list(caught.value.partial) == []


def test_a_limit_keeps_the_rows_found_by_then(monkeypatch):
    first, best = predictors(LOG, NUMBER)[:1], Finder.best

    def last(finder, *arguments):
        found = best(finder, *arguments)
        finder._budget._timeout = 0
        return found

    monkeypatch.setattr(Finder, "best", last)
    with pytest.raises(gspx.LimitError) as caught:
        predictors(LOG, NUMBER)
    assert caught.value.partial == first


def changed(value):
    return [*NUMBER[:7], value, *NUMBER[8:]]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"outcome": None}, "give an outcome"),
        ({"outcome": "column"}, "for each sequence"),
        ({"outcome": NUMBER[1:]}, "400 sequences but 399"),
        ({"outcome": np.zeros((400, 2))}, "one outcome for each"),
        ({"outcome": changed(None)}, "sequence 7 is missing"),
        ({"outcome": changed(np.nan)}, "sequence 7 is missing"),
        ({"outcome": ["yes", "no", pd.NA, "no"] * 100}, "sequence 2 is missing"),
        ({"outcome": changed(-np.inf)}, "sequence 7 is infinite"),
        ({"outcome": changed(10**400)}, "sequence 7 is infinite"),
        ({"outcome": changed("n/a")}, "'n/a'.*contrast"),
        ({"outcome": changed([1])}, "number or a label"),
        ({"outcome": ["x", "y", "z", "x"] * 100}, "3 labels.*contrast"),
        ({"outcome": [2.5] * 400}, "constant"),
        ({"outcome": ["x"] * 400}, "constant"),
        ({"outcome": [dt.date.fromordinal(n + 1) for n in range(400)]}, "numbers of days"),
        ({"outcome": np.arange(400).astype("M8[s]")}, "numbers of days"),
        ({"outcome": np.arange(400) == 3}, "too few sequences differ"),
        ({"db": LOG[:12], "outcome": NUMBER[:12]}, "too few to hold out 30%.*holdout=0"),
        ({"db": [], "outcome": []}, "no sequences"),
        ({"outcome": ["x", ""] * 200}, "sequence 1 is missing"),
        ({"holdout": 0.9999}, "too few"),
        ({"holdout": 1}, "holdout must"),
        ({"holdout": None}, "holdout must"),
        ({"seed": -1}, "seed must"),
        ({"top_k": None}, "top_k must"),
        ({"max_items": 0}, "max_items must"),
        ({"min_support": 0}, "min_support must"),
        ({"counting": "occurrences"}, "counting"),
        ({"adjust": changed(np.nan)}, "sequence 7 is missing"),
        ({"adjust": [f"id {n}" for n in range(400)]}, "400 labels"),
        ({"adjust": [[1], [1, 2]] * 200}, "number or a label"),
        ({"adjust": "age"}, "for each sequence"),
        ({"event": "a"}, "not both"),
        ({"observe": 2}, "observe needs event"),
        ({"outcome": None, "event": []}, "names no item"),
        ({"outcome": None, "event": "z"}, "no sequence holds 'z'"),
        ({"outcome": None, "event": list("abcdefgh")}, "every sequence holds"),
        ({"outcome": None, "event": "a", "observe": 9}, "observe for less"),
        ({"outcome": None, "event": "a", "observe": "1h"}, "observe"),
    ],
    ids=lambda value: value if isinstance(value, str) else "+".join(value),
)
def test_bad_input(options, words):
    with pytest.raises(InputError, match=words):
        predictors(**{"db": LOG, "outcome": NUMBER, **options})


def test_an_option_of_mine_that_does_not_apply_is_refused():
    with pytest.raises(TypeError, match="closed"):
        predictors(LOG, NUMBER, closed=True)
