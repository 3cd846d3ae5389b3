"""A column of times as ticks: native times as they are, and texts as numbers or dates."""

import datetime as dt
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from gspx._util.arrays import Int64s, Ints
from gspx.errors import InputError
from gspx.model.clock import MAX_TICK, Clock, decimal_ticks, ticks_of
from gspx.model.coding import Coded
from gspx.readers import disguises
from gspx.readers.dates import BadTime, read_dates, refuse
from gspx.readers.frames import Cells, code_texts

_EPOCH_DECIMALS = {"epoch": 0, "%s": 0, "epoch-ms": 3, "epoch-us": 6, "epoch-ns": 9}
_EXCEL_1970 = 25569
_FIRST_DAY = "^(1899-12-3[01]|19(00|04|70)-01-01)"
_YEAR_10000 = 253_402_300_800  # in seconds since 1970
_DECIMAL_MARKS = {"decimal-point": ".", "decimal-comma": ","}
_COUNTS = ["number", *_EPOCH_DECIMALS, "excel"]
_NAMED_FORMATS = [*_COUNTS, *_DECIMAL_MARKS]
_SPACES = " \u00a0\u202f'"  # between groups of digits
_MISSING = "the time is missing: fill it in, or drop the row"
_BY_ROWS = ", or go by the order of rows with time=False (--no-time)"
_HAS_DATES = "the time column already holds dates or times: leave out time_format"


class ParsedTimes(NamedTuple):
    ticks: Int64s
    clock: Clock
    layout: str = ""  # how texts or numbers were read as times
    doubt: str = ""  # why numbers might be dates


def read_times(
    cells: Cells,
    time_format: str | None,
    column: str,
    place: Callable[[int], str],
    witnesses: pl.Series | None = None,
    has_order: bool = False,
) -> ParsedTimes:
    """`place` says where the user finds a cell. `witnesses` are read with the cells, and then dropped.

    `has_order` says that the order of the rows could stand in for their times.
    """
    if time_format is not None and "%" not in str(time_format) and time_format not in _NAMED_FORMATS:
        raise InputError(
            f"time_format must be a pattern such as '%d/%m/%Y %H:%M' or one of {', '.join(_NAMED_FORMATS)}; "
            f"not {time_format!r}"
        )
    extra = 0
    if witnesses is not None and isinstance(cells, pl.Series):
        cells, extra = pl.concat([witnesses, cells]), len(witnesses)
    try:
        times = _from_values(cells, time_format) if isinstance(cells, Coded) else _read(cells, time_format)
    except BadTime as error:
        where = "" if error.index < extra else f"{place(error.index - extra)}, "
        remedy = _BY_ROWS if has_order and _MISSING in str(error) else ""
        raise InputError(f"{where}column {column!r}: {error}{remedy}") from None
    doubt = times.doubt or ("" if time_format else disguises.day_numbers(times.ticks, times.clock))
    return times._replace(ticks=times.ticks[extra:], doubt=doubt and f"the column {column!r} {doubt}")


def joined(parts: Sequence[Cells]) -> pl.Series:
    """Columns such as a date and a time of day as one column of texts."""
    date, *others = (_as_texts(part).str.strip_chars() for part in parts)
    # Where there is no type for either, a date comes with midnight, and a time of day with some first day.
    date = date.str.replace(r"[ T]0?0:00(:00(\.0+)?)?$", "")
    others = [
        t.str.replace(f"{_FIRST_DAY}$", "00:00:00").str.replace(f"{_FIRST_DAY}[ T]", "") for t in others
    ]
    filled = [texts.replace("", None).alias(str(number)) for number, texts in enumerate([date, *others])]
    return pl.DataFrame(filled).select(pl.concat_str(pl.all(), separator=" ")).to_series()


def _as_texts(cells: Cells) -> pl.Series:
    if isinstance(cells, Coded):
        texts = [None if value is None else str(value) for value in cells.values]
        return pl.Series(texts, dtype=pl.String).gather(cells.codes)
    if cells.dtype == pl.Duration:
        cells = cells.dt.total_nanoseconds().cast(pl.Time, strict=False)
    if cells.dtype.is_temporal():
        return cells.dt.to_string()
    if not cells.dtype.is_numeric() and cells.dtype not in (pl.String, pl.Categorical, pl.Enum):
        raise InputError(f"the time column holds {cells.dtype}: give it numbers, dates or datetimes")
    return cells.cast(pl.String).str.strip_suffix(".0") if cells.dtype.is_numeric() else cells.cast(pl.String)


def _read(series: pl.Series, time_format: str | None) -> ParsedTimes:
    if series.is_empty() and not series.dtype.is_temporal():
        return ParsedTimes(np.zeros(0, np.int64), Clock("number"))
    if series.dtype.is_float():
        refuse(series, series.is_infinite(), "{value} is not a time: correct it, or drop the row")
        series = series.fill_nan(None)
    if series.has_nulls():
        refuse(series, series.is_null(), _MISSING)
    if series.dtype.is_temporal():
        if time_format is not None:
            raise InputError(_HAS_DATES)
        return _from_temporal(series)
    if series.dtype == pl.Object:
        return ParsedTimes(*ticks_of(series.to_list()))
    if series.dtype.is_numeric() and time_format is None and not _may_spell_dates(series):
        time_format = "number"
    native = series.dtype.is_numeric() and not series.dtype.is_decimal() and "128" not in str(series.dtype)
    if native and time_format in _COUNTS:
        return _counted(ParsedTimes(*ticks_of(series.to_numpy())), time_format)
    if series.dtype.is_numeric() and time_format == "number":
        time_format = "decimal-point"
    if series.dtype not in (pl.Categorical, pl.Enum):
        series = _as_texts(series)
    if _repeats(series):
        return _spread(*code_texts(series), time_format)
    return _from_texts(series.cast(pl.String), time_format)


def _may_spell_dates(numbers: pl.Series) -> bool:
    return disguises.mostly_digit_dates(_as_texts(numbers.gather_every(len(numbers) // 100 + 1)))


def _repeats(series: pl.Series) -> bool:
    """Whether it pays to parse each distinct text just once."""
    sample = series.gather_every(len(series) // 2000 + 1)
    return sample.n_unique() < 0.9 * len(sample)


def _spread(codes: Ints, distinct: pl.Series, time_format: str | None) -> ParsedTimes:
    """Read distinct times, and give each row its own."""
    try:
        times = _from_texts(distinct, time_format)
    except BadTime:
        # Again in the order of the rows, to blame the right one.
        return _from_texts(distinct.gather(codes), time_format)
    return times._replace(ticks=times.ticks.take(codes))


def _from_values(cells: Coded, time_format: str | None) -> ParsedTimes:
    missing = cells.equals(None)
    if missing.any():
        raise BadTime(int(missing.argmax()), _MISSING)
    codes, values = cells.ranked()
    if time_format is not None and any(isinstance(value, dt.date | dt.timedelta) for value in values):
        raise InputError(_HAS_DATES)
    texts = any(isinstance(value, str) for value in values)
    sample = pl.Series(list(map(str, values[:: len(values) // 100 + 1])), dtype=pl.String)
    if time_format is not None or texts or disguises.mostly_digit_dates(sample):
        return _spread(codes, pl.Series(list(map(str, values)), dtype=pl.String), time_format)
    ticks, clock = ticks_of(values)
    return ParsedTimes(ticks.take(codes), clock)


def _from_temporal(series: pl.Series) -> ParsedTimes:
    ticks = series.to_physical().to_numpy().astype(np.int64, copy=False)
    if series.dtype == pl.Date:
        return ParsedTimes(ticks, Clock("date"))
    decimals = {"ms": 3, "us": 6, "ns": 9}[getattr(series.dtype, "time_unit", "ns")]
    if isinstance(series.dtype, pl.Datetime):
        return ParsedTimes(ticks, Clock("datetime", decimals, series.dtype.time_zone is not None))
    return ParsedTimes(ticks, Clock("duration", decimals))


def _from_texts(texts: pl.Series, time_format: str | None) -> ParsedTimes:
    texts = texts.str.strip_chars()
    refuse(texts, texts == "", _MISSING)
    if time_format in _NAMED_FORMATS:
        return _counted(_from_numerals(texts, _DECIMAL_MARKS.get(time_format or "")), time_format)
    if time_format is None and _mostly_numbers(texts):
        if not disguises.all_match(texts, disguises.DIGIT_DATE):
            disguises.refuse_open_dates(texts)
            return _from_numerals(texts, None)._replace(doubt=disguises.digit_doubt(texts))
        texts = texts.str.strip_suffix(".0")
    dates, layout = read_dates(texts, time_format)
    return _from_temporal(dates)._replace(layout=layout)


def _numeral(mark: str) -> str:
    """The pattern of a number with this decimal mark."""
    point, between = re.escape(mark), _SPACES + ("," if mark == "." else ".")
    whole = f"[0-9]+|[1-9][0-9]{{0,2}}(?:[{between}][0-9]{{3}})+"
    return f"^[-+\u2212]?(?:(?:{whole})(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][-+]?[0-9]{{1,3}})?$"


def _mostly_numbers(texts: pl.Series) -> bool:
    sample = texts.head(100)
    return 2 * sample.str.contains(f"{_numeral('.')}|{_numeral(',')}").sum() > len(sample)


def _from_numerals(texts: pl.Series, mark: str | None) -> ParsedTimes:
    if mark is None:
        integers = texts.cast(pl.Int64, strict=False)
        if not integers.has_nulls():
            return ParsedTimes(integers.to_numpy(), Clock("number"))
        mark = _decimal_mark(texts)
    refuse(texts, ~texts.str.contains(_numeral(mark)), "{value} is not a number: correct it, or drop the row")
    plain = texts.str.replace_all(f"[^-+\u22120-9eE{mark}]", "").str.replace_many([",", "\u2212"], [".", "-"])
    floats = plain.cast(pl.Float64)
    refuse(texts, floats.abs() > float(MAX_TICK), "{value} does not fit in 64 bits: use a coarser unit")
    # A float keeps 15 digits as they were typed.
    short = (plain.str.len_bytes() <= 15).all()
    ticks, clock = ticks_of(floats.to_numpy()) if short else decimal_ticks(plain.to_list())
    return ParsedTimes(ticks, clock, "decimal-comma" if mark == "," else "")


def _decimal_mark(texts: pl.Series) -> str:
    point, comma = (texts.str.contains(_numeral(mark)) for mark in ".,")
    if not (point.all() and comma.all()):
        return "." if point.sum() >= comma.sum() else ","
    # Every mark has three digits after it. Points on all values are plain fixed decimals.
    marked = texts.str.contains("[.,]")
    if not (marked.all() and texts.str.contains(".", literal=True).all()):
        refuse(
            texts,
            marked,
            "the mark in {value} may set off decimals or thousands: "
            "set time_format (--time-format) to decimal-point or decimal-comma",
        )
    return "."


def _counted(numbers: ParsedTimes, time_format: str | None) -> ParsedTimes:
    """Numbers as the dates that they count up to, if `time_format` says that they do."""
    ticks, decimals = numbers.ticks, numbers.clock.decimals
    if time_format == "excel":
        days = ticks / 10.0**decimals - _EXCEL_1970
        _check_range(days * 86400, _YEAR_10000)
        if not decimals:
            return ParsedTimes(ticks - _EXCEL_1970, Clock("date"), time_format)
        # Excel itself keeps milliseconds.
        return ParsedTimes(np.rint(days * 86_400_000).astype(np.int64), Clock("datetime", 3), time_format)
    if time_format not in _EPOCH_DECIMALS:
        return numbers
    decimals += _EPOCH_DECIMALS[time_format]
    unit = min(9, decimals + -decimals % 3)
    _check_range(ticks * 10.0**-decimals, min(_YEAR_10000, MAX_TICK // 10**unit))
    ticks = ticks * 10 ** (unit - decimals) if unit >= decimals else ticks // 10 ** min(18, decimals - unit)
    return ParsedTimes(ticks, Clock("datetime", unit, utc=True), time_format)


def _check_range(seconds: NDArray[Any], limit: int) -> None:
    beyond = np.abs(seconds) >= limit
    if beyond.any():
        raise BadTime(
            int(beyond.argmax()),
            "the time is too far from 1970: set time_format (--time-format) to a finer unit, like epoch-ms",
        )
