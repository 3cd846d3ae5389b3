"""What a table says of its question, so that its figures are not misread."""

import pytest

import gspx

LOG = [["a", "b", "end"]] * 3 + [["a", "c", "d"]] * 4 + [["a"]] * 2 + [["end", "a"]]


@pytest.mark.parametrize(
    ("common", "rare", "explained"),
    [
        ("stayed", "left", "left"),
        ("left", "stayed", "stayed"),
        ("Yes", "no", "Yes"),
        ("no", "Yes", "Yes"),
        ("T", "F", "T"),
        ("M", "F", "F"),
        ("abnormal", "normal", "abnormal"),
    ],
)
def test_which_label_is_explained(common, rare, explained):
    found = gspx.predictors([["a"]] * 7 + [[]] * 3, [common] * 7 + [rare] * 3, holdout=0)
    assert found.meaning == f"the share that is {explained!r}"
    assert found[0].with_ == (explained == common)


def test_those_that_observe_leaves_out_are_counted():
    found = gspx.predictors(LOG, event="end", observe=1, holdout=0)
    note = "Of 10 sequences, 2 ended and 1 met the event within 1, and are left out."
    assert repr(found).splitlines()[1] == note and note in found._repr_html_()
    assert not gspx.predictors(LOG[:7], event="end", observe=1, holdout=0).notes


def test_an_event_that_shaping_cut_off():
    db = gspx.Database.from_sequences(LOG[:7])
    with pytest.raises(gspx.InputError, match=r"the log has 'end'.*first 1.*observe= \(--observe\)"):
        gspx.predictors(db.first(1), event="end")
    with pytest.raises(gspx.InputError, match=r"before end.*leave that out"):
        gspx.predictors(db.before("end"), event="end")
    partly = gspx.predictors(gspx.Database.from_sequences(LOG).first(1), event="end", holdout=0)
    assert "a later 'end' does not count" in repr(partly)


def test_an_effect_that_goes_against_the_means_is_named(tmp_path):
    data = [["a"]] * 30 + [["a", "b"]] * 10 + [["c"], ["d"]] * 30
    found = gspx.predictors(data, [10] * 30 + [6] * 10 + [0] * 60, holdout=0)
    assert found[1].with_ > found[1].without and found[1].effect < 0
    found.write(path := tmp_path / "rows.txt", "table")
    for text in (repr(found), path.read_text("utf-8")):
        assert text.splitlines()[1].startswith("effect: given the rows above, so in row 2 ")
    assert "given the rows above" not in repr(found[:1])
