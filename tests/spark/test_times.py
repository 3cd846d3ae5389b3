"""Times mean the same on every partition as they do in the whole column."""

import datetime as dt
from decimal import Decimal

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gspx

pytest.importorskip("pyspark")
from spark_frames import on_spark

import gspx.spark
from gspx.readers.times import read_times
from gspx.spark.times import witnesses_of

A_THEN_B = (("a",), ("b",))


def log(usual, *others):
    """Eight sequences of a then b at the usual two times, and a sequence of c for each other time."""
    rows = [(f"s{n}", time, item) for n in range(8) for time, item in zip(usual, "ab", strict=True)]
    rows += [(f"other{n}", time, "c") for n, time in enumerate(others)]
    return pl.DataFrame(rows, ["who", "when", "what"], orient="row")


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        (log(["01/02/2024", "02/02/2024"], "13/02/2024"), {"max_gap": "1d"}),
        (log(["01/02/2024", "02/02/2024"], "02/13/2024"), {"min_gap": "30d"}),
        (log(["01/02/24", "01/02/25"], "13/02/99"), {"min_gap": "9d"}),
        (log(["01/02/2024", "02/02/2024"]), {"min_gap": "30d", "time_format": "%m/%d/%Y"}),
        (log(["2024-01-01", "2024-01-02"], "2024-01-01 10:00:00.123456789"), {"max_gap": "1d"}),
        (log(["1,000", "1,500"], "0,5"), {"max_gap": 0.5}),
        (log(["1,000", "1,500"], "2,000.5"), {"min_gap": 499}),
        (log([1.0, 2.0], 0.125), {"max_gap": 1.5}),
        (log([0.0, 0.1 + 0.2], 1e9), {"max_gap": 0.3}),
        (log([Decimal("0.10"), Decimal("0.40")]), {"max_gap": 0.3}),
        (log([dt.timedelta(0), dt.timedelta(hours=1)]), {"max_gap": "1h"}),
        (log([20240131, 20240201]), {"max_gap": "1d"}),
        (log([20240131, 20240201], 20240150), {"min_gap": 69}),
        (log(["25.02", "26.02"], "25.52"), {"max_gap": 1}),
        (log(["28.02", "01.03"], "29.02"), {"min_gap": "1d", "time_format": "%d.%m"}),
        (log([0, 60]), {"max_gap": "1m", "time_format": "epoch"}),
    ],
)
def test_one_partition_settles_the_others(same, rows, options):
    assert same(rows, 8, partitions=4, **options).support(A_THEN_B) == 8


def test_skipped_rows_prove_nothing(same):
    skipped = pl.DataFrame(
        {"who": [None, "x", "y"], "when": ["02/13/2024", "?", None], "what": ["a", " ", None]}
    )
    rows = pl.concat([log(["01/02/2024", "02/02/2024"], "13/02/2024"), skipped])
    assert same(rows, 8, max_gap="1d").support(A_THEN_B) == 8


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (log(["01/02/2024", "02/02/2024"]), "column 'when': .* more than one order"),
        (log(["13/02/2024", "14/02/2024"], "02/13/2024"), "column 'when': '13/02/2024'"),
        (log(["2024-01-01T00:00Z", "2024-01-02T00:00Z"], "2024-01-01T00:00"), "UTC offset"),
        (log(["2024-01-01", "2024-12-31"], "2024-02-30"), "'2024-02-30' cannot be read as a time"),
        (
            log([1, 2], None),
            "sequence 'other0', column 'when': the time is missing: fill it in, or drop the row$",
        ),
        (log([1.0, 2.0], float("inf")), "sequence 'other0', column 'when': inf is not a time"),
    ],
)
def test_bad_times_are_refused(spark, rows, message):
    frame = on_spark(spark, rows)
    with pytest.raises(gspx.InputError, match=message) as error:
        gspx.spark.mine(frame, 1, sequence="who", time="when", item="what", partitions=4)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("zone", ["America/New_York", "GMT+05:30"])
@pytest.mark.parametrize("tzinfo", [None, dt.UTC])
def test_the_time_zone_of_the_session_changes_nothing(spark, zone, tzinfo):
    # On that night New York's clocks skip an hour between these times, read as local or as UTC.
    rows = log([dt.datetime(2024, 3, 10, hour, tzinfo=tzinfo) for hour in (1, 8)])
    spark.conf.set("spark.sql.session.timeZone", zone)
    try:
        frame = on_spark(spark, rows)
        columns = dict(zip(("sequence", "time", "item"), frame.columns, strict=True))
        found = gspx.spark.mine(frame, 8, min_gap="6h59m", max_gap="7h", **columns)
    finally:
        spark.conf.unset("spark.sql.session.timeZone")
    assert found.support(A_THEN_B) == 8


FIELDS = st.sampled_from(["1", "01", "02", "04", "12", "13", "30", "31", "45"])
DATES = st.tuples(FIELDS, FIELDS, FIELDS | st.just("2024")).map("/".join)
NUMERALS = st.sampled_from(
    ["1", "1,000", "0,500", "2,500", "1.000", "1.5", "1,5", "1,000.5", "1e9", "0.123456789012345678"]
)
DISGUISED = st.sampled_from(
    ["20240131", "20240150", "20240201", "25022024", "25.02", "25.52", "26.02", "3.1"]
)


@given(
    st.sampled_from([DATES, NUMERALS, DISGUISED]).flatmap(
        lambda texts: st.lists(st.lists(texts, min_size=1, max_size=3), min_size=1, max_size=3)
    )
)
def test_witnesses_prove_what_the_whole_column_does(parts):
    parts = [pl.Series(part) for part in parts]
    witnesses = witnesses_of(pl.concat(map(witnesses_of, parts)))

    def values(texts, witnesses=None):
        times = read_times(texts, None, "when", str, witnesses)
        return [tick * times.clock.tick for tick in times.ticks.tolist()]

    try:
        whole = values(pl.concat(parts))
    except gspx.InputError:
        with pytest.raises(gspx.InputError):
            [values(part, witnesses) for part in parts]
    else:
        assert [value for part in parts for value in values(part, witnesses)] == whole
