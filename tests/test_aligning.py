"""Labels meet their own sequences."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline

import gspx
from gspx.sklearn import PatternFeatures

SEQUENCES, LABELS = [["a"]] * 20 + [["b"]] * 20, [1] * 20 + [0] * 20
FOLDS = KFold(3, shuffle=True, random_state=0)


def with_ids(ids):
    frame = pd.DataFrame({"id": ids, "item": [item for (item,) in SEQUENCES]})
    return gspx.Database.from_frame(frame, sequence="id", item="item")


def group_of_a(db, groups):
    (row,) = [row for row in gspx.contrast(db, groups, 1) if row.elements == (("a",),)]
    return row.group, row.supports[row.group]


def model():
    return make_pipeline(PatternFeatures(2), LogisticRegression())


@pytest.mark.parametrize("spell", [int, str])
def test_an_index_from_0_names_the_sequences_of_a_shuffled_database(spell):
    db = with_ids(list(map(spell, range(40))))
    db = db[np.argsort([-int(name) for name in db.ids])]
    assert group_of_a(db, pd.Series(LABELS)) == (1, 20)
    assert group_of_a(db, pd.Series(LABELS).to_frame()) == (1, 20)
    assert group_of_a(db[10:], pd.Series(LABELS).to_dict()) == (1, 20)
    with pytest.raises(gspx.InputError, match=r"db\.align"):
        model().fit(db, pd.Series(LABELS))


def test_row_numbers_are_not_taken_for_the_ids_of_a_part():
    db = with_ids(list(range(1, 41)))
    assert db.align(pd.Series(LABELS)).tolist() == LABELS
    with pytest.raises(gspx.InputError, match="same part of both"):
        db[:30].align(pd.Series(LABELS))


def test_sequences_in_a_series_have_its_index_and_a_list_has_none():
    frame = pd.DataFrame({"sequence": SEQUENCES, "label": LABELS})[::-1]
    assert group_of_a(frame["sequence"], frame["label"]) == (1, 20)
    assert group_of_a(frame["sequence"], frame["label"].sort_index()) == (1, 20)
    with pytest.raises(gspx.InputError, match="no ids"):
        gspx.contrast(frame["sequence"].tolist(), frame["label"], 1)
    assert cross_val_score(model(), frame["sequence"].tolist(), frame["label"], cv=FOLDS).min() == 1


@pytest.mark.parametrize("ids", [[f"C{n:02}" for n in range(40)], list(range(1, 41)), list(range(40))])
def test_a_model_refuses_labels_in_another_order(ids):
    db, y = with_ids(ids), pd.Series(LABELS, ids)[::-1]
    for fit in (model().fit, PatternFeatures(2).fit, PatternFeatures(2).fit_transform):
        with pytest.raises(gspx.InputError, match=r"db\.align"):
            fit(db, y)
    with pytest.raises(gspx.InputError, match=r"db\.align"):
        cross_val_score(model(), db, y, cv=FOLDS, error_score="raise")
    assert db.align(y).tolist() == db.align(y.to_dict()).tolist() == LABELS
    for fine in (db.align(y), y[::-1], pd.Series(LABELS)):
        assert cross_val_score(model(), db, fine, cv=FOLDS, error_score="raise").min() == 1


def test_groups_keep_their_types():
    assert gspx.contrast([["a"], ["b"]], [1, "1"], 1).groups == (1, "1")
    assert gspx.contrast([["a"], ["b"]], [2**63 + 1, -1], 1).groups == (-1, 2**63 + 1)
    assert gspx.contrast([["a"], ["b"]], pl.Series([True, False]), 1).groups == (False, True)
    with pytest.raises(gspx.InputError, match="in their order"):
        gspx.contrast([["a"], ["b"]], {"x", "y"}, 1)


@pytest.mark.parametrize("spell", ["{:03}", "+{}", "{}.0"])
def test_an_index_that_has_lost_the_spelling_of_the_ids(spell):
    ids = [str(n) if n % 3 else spell.format(n) for n in range(40)]
    db = with_ids(ids)
    assert group_of_a(db, pd.Series(LABELS, ids)) == (1, 20)
    for labels in (pd.Series(LABELS), pd.Series(LABELS)[::-1]):
        with pytest.raises(gspx.InputError, match="dtype=str"):
            db.align(labels)
    with pytest.raises(gspx.InputError, match=r"db\.align"):
        model().fit(db, pd.Series(LABELS))
    assert with_ids([f"{n:03}" for n in range(40)]).align(pd.Series(LABELS)).tolist() == LABELS
