"""The stand-in for MLlib's PrefixSpan."""

import datetime as dt

import pytest

import gspx
from bench import quest

pytest.importorskip("pyspark")
from pyspark.ml import fpm

from gspx.spark import PrefixSpan

SEQUENCES = [[[1, 2], [3]], [[1], [3, 2], [1, 2]], [[1, 2], [5]], [[6]]]


def frame_of(spark, sequences, kind="int"):
    return spark.createDataFrame([(sequence,) for sequence in sequences], f"sequence array<array<{kind}>>")


def as_dict(found):
    return {tuple(tuple(sorted(element)) for element in row.sequence): row.freq for row in found.collect()}


def found_by(miner, frame):
    return as_dict(miner.findFrequentSequentialPatterns(frame))


@pytest.mark.parametrize(
    ("sequences", "kind", "params"),
    [
        (SEQUENCES, "int", {"minSupport": 0.5}),
        (SEQUENCES, "long", {"minSupport": 0, "maxPatternLength": 3}),
        (SEQUENCES, "int", {"minSupport": 0.25, "maxLocalProjDBSize": 1}),
        (SEQUENCES, "int", {"minSupport": 1}),
        ([*SEQUENCES, [], [[]], None, None, None], "int", {"minSupport": 0.5}),
        ([[["007", ""], [], ["NA"]], [["7", ""], ["NA"]]], "string", {}),
        ([[[dt.datetime(2025, 1, 1, tzinfo=dt.UTC)]]], "timestamp", {}),
        ([[], [[]]], "string", {}),
        ([], "int", {}),
        (
            quest.sequences(300, basket=3, n_items=100),
            "int",
            {"minSupport": 0.049, "maxLocalProjDBSize": 3000},
        ),
    ],
)
def test_gives_what_mllib_gives(spark, sequences, kind, params):
    frame = frame_of(spark, sequences, kind)
    ours, theirs = (
        miner(**params).findFrequentSequentialPatterns(frame) for miner in (PrefixSpan, fpm.PrefixSpan)
    )
    assert ours.schema == theirs.schema
    assert as_dict(ours) == as_dict(theirs)


def test_a_share_is_rounded_up_exactly(spark):
    frame = frame_of(spark, [[[1]]] * 7 + [[]] * 93)
    assert found_by(PrefixSpan(minSupport=0.07), frame) == {((1,),): 7}
    assert found_by(PrefixSpan(minSupport=0.071), frame) == {}


def test_an_item_set_holds_each_item_once(spark):
    assert found_by(PrefixSpan(), frame_of(spark, [[[1, 1]]])) == {((1,),): 1}


def test_has_the_parameters_of_mllib(spark):
    assert PrefixSpan().explainParams() == fpm.PrefixSpan().explainParams()
    miner = PrefixSpan(max_gap=1).setMinSupport(0.5).setSequenceCol("clicks").setMaxPatternLength(2)
    other = miner.copy().setParams(max_gap=None, min_items=2)
    frame = frame_of(spark, [[[1], [], [2]]] * 2).toDF("clicks")
    assert found_by(miner, frame) == {((1,),): 2, ((2,),): 2}
    assert found_by(other, frame) == {((1,), (2,)): 2}


def test_takes_times_and_a_taxonomy(spark):
    days = [dt.date(2025, 1, day) for day in (1, 2, 20)]
    rows = [([["tea"], ["cake"], ["jam"]], days), ([["coffee"], ["cake"], ["jam"]], days), ([], None)]
    frame = spark.createDataFrame(rows, "sequence array<array<string>>, days array<date>")
    taxonomy = {"tea": "drink", "coffee": "drink"}
    miner = PrefixSpan(minSupport=0.5, timesCol="days", max_gap="7d", taxonomy=taxonomy, min_items=2)
    assert found_by(miner, frame) == {(("drink",), ("cake",)): 2}


@pytest.mark.parametrize(
    ("row", "params", "message"),
    [
        (([[1, None]], [1]), {}, "holds a null"),
        (([[1], None], [1, 2]), {}, "holds a null"),
        (([[1], [2]], [1]), {"timesCol": "times"}, "one time for each item set"),
        (([[1], [2]], [2, 1]), {"timesCol": "times"}, "the times of a sequence fall"),
        (([[1]], [1]), {"sequenceCol": "times"}, "give it an array of arrays"),
        (([[1]], [1]), {"minSupport": 2}, "minSupport must be a share"),
        (([[1]], [1]), {"maxPatternLength": 0}, "maxPatternLength must be"),
        (([[1]], [1]), {"max_items": 2}, "maxPatternLength in place of max_items"),
        (([[1]], [1]), {"taxonomy": {1: "odd"}}, "parents that are not int"),
    ],
)
def test_bad_input_is_refused(spark, row, params, message):
    frame = spark.createDataFrame([row], "sequence array<array<int>>, times array<int>")
    with pytest.raises(gspx.InputError, match=message):
        found_by(PrefixSpan(**params), frame)


def test_an_unknown_parameter_is_refused(spark):
    with pytest.raises(TypeError, match="did you mean minSupport"):
        PrefixSpan(minSuport=0.5)
