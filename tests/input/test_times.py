import datetime as dt

import polars as pl
import pytest
from input.samples import as_csv, read

import gspx
from gspx.model.clock import Clock

DAY, MINUTE, SECOND = (
    dt.date(2024, 2, 25),
    dt.datetime(2024, 2, 25, 8, 26),
    dt.datetime(2024, 2, 25, 8, 26, 41),
)


def read_times(texts, time_format=None):
    text = as_csv([["s", "t", "i"], *([n, time, "a"] for n, time in enumerate(texts))])
    return read(text, sequence="s", time="t", item="i", time_format=time_format)


def values(texts, time_format=None):
    db = read_times(texts, time_format)
    return db.clock.values(db.times).tolist()


@pytest.mark.parametrize(
    ("expected", "texts"),
    [
        (DAY, ["2024-02-25", "2024/2/25", "25.02.2024", "25-02-2024", "2/25/2024", "2/25/24", "25. 2. 2024"]),
        (DAY, ["25 Feb 2024", "25-FEB-24", "25 February 2024", "Feb 25, 2024", "Sunday, February 25, 2024"]),
        (MINUTE, ["2/25/2024 8:26", "2024-02-25T08:26", "2/25/2024 8:26\u202fAM", "25.02.2024, 08:26"]),
        (SECOND, ["2024/02/25 08:26:41.000", "2024-02-25  08:26:41,000", "2024-02-25T08:26:41Z"]),
        (SECOND, ["2024-02-25 09:26:41+01", "2024-02-25T13:56:41+05:30", "25/Feb/2024:03:26:41 -0500"]),
        (SECOND, ["2024-02-25 08:26:41 UTC", "Sun, 25 Feb 2024 08:26:41 GMT"]),
        (DAY, ["20240225", "20240225.0"]),
        (MINUTE, ["202402250826", "20240225 08:26", "25.02.2024 08.26"]),
        (SECOND, ["20240225082641", "20240225082641000", "20240225T082641Z", "2024-02-25-08.26.41.000000"]),
        (SECOND, ["25-FEB-24 08.26.41.000000000 AM", "25-FEB-24 09.26.41,000000 +01:00"]),
        (SECOND, ["25/02/2024:08:26:41", "25/Feb/24:08:26:41", "2/25/24:08:26:41"]),
        (MINUTE, ["Feb 25 2024 08:26", "Feb 25 24 08:26", "Sun Feb 25 2024 08:26", "2024-02-25:08:26"]),
        (SECOND.replace(microsecond=125_000), ["20240225082641.125", "20240225092641.1250+0100"]),
        (dt.date(2024, 9, 5), ["5 Sept 2024"]),
        (dt.datetime(2024, 2, 25, 0, 5), ["2/25/2024 12:05 am"]),
    ],
)
def test_spellings_of_dates(expected, texts):
    assert [values([text])[0] for text in texts] == [expected] * len(texts)


def test_one_date_settles_the_order_for_all():
    assert values(["01/02/2024"] * 3000 + ["25/02/2024"])[0] == dt.date(2024, 2, 1)
    assert values(["01/02/2024", "02/25/2024 8:26"]) == [dt.datetime(2024, 1, 2), MINUTE]
    assert values(["01/01/2024", "02/02/2024"]) == [dt.date(2024, 1, 1), dt.date(2024, 2, 2)]


@pytest.mark.parametrize("zone", ["", "Z", "+00:00", "+02:00"])
@pytest.mark.parametrize("first", ["", ".5", ".125", ".125000"])
def test_a_long_column_reads_each_time_as_it_reads_alone(first, zone):
    starts = (SECOND + dt.timedelta(hours=7 * n) for n in range(600))
    fractions, zones = [first, first, "", ".25", ".250", ".000001"], [zone] * 6 + [zone and "-01:30"]
    texts = [f"{start}{fractions[n % 6]}{zones[n % 7]}" for n, start in enumerate(starts)]
    times = map(dt.datetime.fromisoformat, texts)
    assert values(texts) == [time.astimezone(dt.UTC).replace(tzinfo=None) if zone else time for time in times]
    with pytest.raises(gspx.InputError, match="line 602"):
        values([*texts, f"2024-02-30 08:26:41{first}{zone}"])


@pytest.mark.parametrize(
    "texts",
    [
        ["25/02/24", "13/03/24"],
        ["01/03/2024 00:30:00+01:00", "02/01/2024 10:00:00+01:00"],
        ["12/01/2024 23:30:00-05:00"],
    ],
)
def test_a_day_that_only_seems_to_be_past_the_twelfth_settles_nothing(texts):
    with pytest.raises(gspx.InputError, match="more than one order"):
        values(texts)


@pytest.mark.parametrize("clock", ["11:15:41", "11:15:41.25", "11:15:41.250", "11:15:41 +0100", "11:15"])
@pytest.mark.parametrize(
    "day", ["Feb 25 ", "Feb  5 ", "Sun Feb 25 ", "Feb 25, ", "25 Feb ", "2/25 ", "02-25-", "25.02. "]
)
def test_an_hour_is_never_taken_for_a_missing_year(day, clock):
    with pytest.raises(gspx.InputError, match="has no year"):
        values([day + clock])


def test_a_spoilt_short_year_in_a_long_column():
    texts = [f"15/01/24 10:{n // 60:02}:{n % 60:02}" for n in range(600)]
    with pytest.raises(gspx.InputError, match="line 602"):
        values([*texts, "15/01/2x 10:20:30"], "%d/%m/%y %H:%M:%S")


def test_offsets_across_a_clock_change():
    db = read_times(["2024-10-27T02:30:00+02:00", "2024-10-27T02:10:00+01:00"])
    assert db.clock == Clock("datetime", 6, utc=True)
    assert db.times[1] - db.times[0] == 40 * 60 * 10**6
    assert not read_times(["2024-10-27 02:30:00"]).clock.utc


def test_no_digit_is_lost():
    assert read_times(["1970-01-01 00:00:01.000000001", "1970-01-01"]).times.tolist() == [10**9 + 1, 0]
    assert read_times(["1700000000.123456789"]).times.tolist() == [1700000000123456789]
    assert read_times(["9007199254740993"]).times.tolist() == [2**53 + 1]


@pytest.mark.parametrize(
    ("texts", "time_format", "expected"),
    [
        (["20240225", "-3"], None, [20240225, -3]),
        (["20240225", "20240225082641"], None, [dt.datetime(2024, 2, 25), SECOND]),
        (["20240225"], "number", [20240225]),
        (["25.02", "3.03"], "number", [25.02, 3.03]),
        (["25.02", "3.5"], None, [25.02, 3.5]),
        (["1.5", "12.3"], None, [1.5, 12.3]),
        (["1.5", "25.5"], None, [1.5, 25.5]),
        (["25.2", "1.3", "0.5"], None, [25.2, 1.3, 0.5]),
        (["2024.5", "2025.1"], None, [2024.5, 2025.1]),
        (["1.10", "2.20"], None, [1.1, 2.2]),
        (["28.2", "1.3"], "%d.%m", [dt.date(1970, 2, 28), dt.date(1970, 3, 1)]),
        (["2024 9", "2024 10"], "%Y %m", [dt.date(2024, 9, 1), dt.date(2024, 10, 1)]),
        (["2024"], "%Y", [dt.date(2024, 1, 1)]),
        (["2024-W05", "2025-W01"], "%G-W%V", [dt.date(2024, 1, 29), dt.date(2024, 12, 30)]),
        (["2024-W05-2"], "%G-W%V-%u", [dt.date(2024, 1, 30)]),
        (["2024 05"], "%Y %U", [dt.date(2024, 2, 4)]),
        (["1.1", "2.1"], None, [1.1, 2.1]),
        (["28.02", "01.03"], "%d.%m", [dt.date(1970, 2, 28), dt.date(1970, 3, 1)]),
        (["29.02", "01.03"], "%d.%m", [dt.date(1972, 2, 29), dt.date(1972, 3, 1)]),
        (["02.2024"], "%m.%Y", [dt.date(2024, 2, 1)]),
        (["1022024"], "%d%m%Y", [dt.date(2024, 2, 1)]),
        (["20240225 10500"], "%Y%m%d %H%M%S", [dt.datetime(2024, 2, 25, 1, 5)]),
        (["0,1", "2", "1,250"], None, [0.1, 2, 1.25]),
        (["1.234,5", "1 234,5"], None, [1234.5, 1234.5]),
        (["1,234.5", "1e3", "\u22122"], None, [1234.5, 1000, -2]),
        (["1.250", "2.500"], None, [1.25, 2.5]),
        (["950", "1,250"], "decimal-comma", [950, 1.25]),
        (["950", "1,250"], "decimal-point", [950, 1250]),
        (["20240225"], "%Y%m%d", [DAY]),
        (["25/02/24"], "%d/%m/%y", [DAY]),
        (["01/02/2024"], "%m/%d/%Y", [dt.date(2024, 1, 2)]),
        (["2024-02-25 08:26:41,5"], "%Y-%m-%d %H:%M:%S,%f", [SECOND.replace(microsecond=500_000)]),
        (["2024-02-25 09:26:41.0+0100"], "%Y-%m-%d %H:%M:%S.%f%z", [SECOND]),
        (["20240225-08:26:41:500"], "%Y%m%d-%H:%M:%S:%3f", [SECOND.replace(microsecond=500_000)]),
        (["Feb 25 08:26:41"], "%b %d %H:%M:%S", [SECOND.replace(year=1970)]),
        (["2024022508"], "%Y%m%d%H", [dt.datetime(2024, 2, 25, 8)]),
        (["1708849601", "1708849601.5"], "epoch", [SECOND, SECOND.replace(microsecond=500_000)]),
        (["1708849601000"], "epoch-ms", [SECOND]),
        (["45347"], "excel", [DAY]),
        (["45347.351863426"], "excel", [SECOND]),
    ],
)
def test_numbers_and_time_format(texts, time_format, expected):
    assert values(texts, time_format) == expected


def test_one_number_among_digit_dates_is_named():
    with pytest.warns(gspx.SlipWarning, match="read as numbers, since '0' is not a date"):
        assert values(["20240225", "20240301", "0"]) == [20240225, 20240301, 0]


@pytest.mark.parametrize(("text", "time_format"), [("202402", "%Y%m"), ("240201", "%y%m%d")])
def test_numbers_that_might_be_dates_are_pointed_out(text, time_format):
    with pytest.warns(gspx.SlipWarning, match=f"may be dates .* to '{time_format}' for dates"):
        assert values([text]) == [int(text)]
    assert values([text], time_format) == [dt.date(2024, 2, 1)]


def test_times_of_day_are_durations():
    db = read_times(["00:00:01", "8:26 PM"])
    assert (db.clock.kind, (db.times // 10**9).tolist()) == ("duration", [1, 20 * 3600 + 26 * 60])


@pytest.mark.parametrize(
    ("texts", "time_format", "message"),
    [
        (["01/01/2024", "01/02/2024"], None, "line 3.*'01/02/2024'.*day-first.*'%d/%m/%Y' or '%m/%d/%Y'"),
        (["25/02/24"], None, "'%d/%m/%y' or '%y/%m/%d'"),
        (["25/02/2024", "02/25/2024"], None, "line 3.*'02/25/2024' has its parts in another order"),
        (["2024-02-25"] * 50 + ["2024-02-30", "0"], None, "line 52.*'2024-02-30' cannot be read"),
        (["2024-02-25 08:00Z", "2024-02-25 08:00"], None, "line 3.*just one has a UTC offset"),
        (["2024-02-25 08:00 CET"], None, "line 2.*cannot be read"),
        (["2024-02-25", " "], None, "line 3.*the time is missing.*--no-time"),
        (["1", "2", "NaN"], None, "line 4.*'NaN' is not a number"),
        (["25.02", "3.1"], None, "line 2.*'25.02' .* dates or numbers: .*'%d.%m'"),
        (["25.2", "28.2", "1.3"], None, "dates or numbers: .*'%d.%m'"),
        (["2024.1", "2024.10", "2024.2"], None, "'%Y.%m'"),
        (["2.2", "2.20", "3.1"], None, "'%m.%d'"),
        (["08:26"], None, "hours or minutes: .*'%H:%M' or '%M:%S'"),
        (["2024-01-28 10:05"], "%Y-%m-%d %H:%m", "reads %m twice"),
        (["28 Jan 2024 10:05"], "%d %b %Y %H:%m", "reads %m twice"),
        (["02.25", "03.03"], None, "'%m.%d'"),
        (["02.2024", "11.2024"], None, "'%m.%Y'"),
        (["25022024", "1032024"], None, "'%d%m%Y' or '%m%d%Y'"),
        (["950", "1,250"], None, "line 3.*'1,250' may set off decimals or thousands"),
        (["950", "1.250"], None, "line 3.*decimal-point or decimal-comma"),
        (["99999999999999999999"], None, "line 2.*does not fit in 64 bits"),
        (["25/02/24"], "%d/%m/%Y", "line 2.*'25/02/24' does not fit time_format"),
        (["1708849601000"], "epoch", "line 2.*epoch-ms"),
        (["2024-02-25"], "YYYY-MM-DD", "time_format must be a pattern"),
    ],
)
def test_refusals(texts, time_format, message):
    with pytest.raises(gspx.InputError, match=message):
        read_times(texts, time_format)


@pytest.mark.parametrize("texts", [["12/12/01", "1/1/01"], ["1/1/01", "12/12/01"]])
def test_the_order_of_rows_does_not_decide_how_dates_read(texts):
    frame = pl.DataFrame({"s": "x", "t": texts, "i": "a"})
    db = gspx.Database.from_frame(frame, sequence="s", time="t", item="i")
    assert db.clock.values(db.times).astype(str).tolist() == ["2001-01-01", "2001-12-12"]


@pytest.mark.parametrize(("time_format", "seconds"), [("%H:%M", 30_360), ("%M:%S", 506)])
def test_a_clock_with_two_parts(time_format, seconds):
    assert read_times(["08:26"], time_format).times.tolist() == [seconds * 10**9]
