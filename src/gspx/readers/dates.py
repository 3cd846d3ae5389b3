"""Dates and datetimes from texts. The order of day and month is proved by the column, never guessed."""

import re
from typing import Literal, NamedTuple, TypeAlias

import polars as pl

from gspx.errors import InputError
from gspx.readers.files import first_line
from gspx.readers.frames import POLARS_ERRORS

_CLOCK = (
    r"\d\d?(?P<colon>[:.])\d\d(?P<seconds>[:.]\d\d(?:\.\d+)?)?(?P<half> ?[AP]M)?"
    r"(?P<zone> ?(?:Z|UTC|GMT|(?:UTC|GMT)?[-+]\d\d(?::?\d\d)?))?"
)
_FIELD = r"\d{4}|\d\d?|[a-z]{3,9}"
_WEEKDAY = "(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
_DATE = re.compile(
    rf"(?P<weekday>{_WEEKDAY})?"
    rf"(?P<a>{_FIELD})(?P<ab>[-/.]|\.? )(?P<b>{_FIELD})(?P<bc>[-/.]|[.,]? )(?P<c>\d{{4}}|\d\d?)"
    rf"(?:(?P<gap>[-T:_]|,? ){_CLOCK})?",
    re.IGNORECASE | re.ASCII,
)
_DIGITS = re.compile(
    rf"\d{{8}}(?:(?P<t>T?)(?P<time>\d{{4}}|\d{{6}}(?:\.\d+)?|\d{{9}})(?P<z>Z|[-+]\d{{4}})?"
    rf"|(?P<gap>[ T]){_CLOCK})?",
    re.IGNORECASE | re.ASCII,
)
_DIGIT_CLOCKS = {4: "%H%M", 6: "%H%M%S", 9: "%H%M%S%3f"}
# As in syslog. Its hour would pass for a year, and the rest for a time of day.
_NO_YEAR = re.compile(
    rf"(?:{_WEEKDAY})?(?:\d\d?|[a-z]{{3,9}})(?:[-/.]|\.? )(?:\d\d?|[a-z]{{3,9}})[-/.,T_ ]{{1,2}}"
    r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?![:\d.])",
    re.IGNORECASE | re.ASCII,
)
_TIME_OF_DAY = re.compile(_CLOCK, re.IGNORECASE | re.ASCII)
_ENDING = re.compile(r":\d\d(?:\.(?P<digits>\d{3}|\d{6}))?(?P<utc>Z|\+00:?00)?$", re.ASCII)
_MANY = 500  # texts
LEAP_DAY = r"(?i)^(29\D+(0?2|feb\w*)|(0?2|feb\w*)\D+29)\b"  # of a date with no year
_Unit: TypeAlias = Literal["us", "ns"]
_SAME_FIELDS = dict(zip("ybBheIkl", "YmmmdHHH", strict=True)) | {"T": "HMS", "X": "HMS", "R": "HM"}
_SAME_FIELDS |= dict.fromkeys("FDx", "Ymd")
_ORDERS = ("dmy", "mdy", "ymd")
_REMEDY = "correct it, or set time_format (--time-format) to a pattern such as '%d/%m/%Y %H:%M'"


class BadTime(Exception):
    """A time that cannot be read, and its index."""

    def __init__(self, index: int, message: str) -> None:
        super().__init__(message)
        self.index = index


class _Reading(NamedTuple):
    dates: pl.Series  # null from the first text that could not be read, at the latest
    layouts: list[str]
    order: str
    failure: int | None


def refuse(values: pl.Series, bad: pl.Series, message: str) -> None:
    """Raise for the first bad value, which takes the place of {value} in the message."""
    if bad.any():
        index = bad.arg_true()[0]
        raise BadTime(index, message.replace("{value}", f"{values[index]!r:.60}"))


def read_dates(texts: pl.Series, time_format: str | None) -> tuple[pl.Series, str]:
    """The dates, datetimes or times of day that the texts spell, and the layouts that they had."""
    if time_format is not None:
        return _with_format(texts, time_format), time_format
    unit = _unit(texts)
    readings = [_read(texts, _ORDERS[0], unit)]
    if readings[0].failure is not None and texts.str.contains(r"[^ -~]|  |[:.][0-9]{2},[0-9]|Sept\b").any():
        texts = _with_points(texts).str.replace_all(r"\s+", " ").str.replace(r"Sept\b", "Sep")
        unit = _unit(texts)
        readings = [_read(texts, _ORDERS[0], unit)]
    if readings[0].failure is not None or any(re.search("%d.%m", layout) for layout in readings[0].layouts):
        readings += [_read(texts, order, unit) for order in _other_orders(readings[0])]
    complete = [reading for reading in readings if reading.failure is None]
    if not complete:
        index = max(reading.failure or 0 for reading in readings)
        raise BadTime(index, f"{texts[index]!r:.60} {_fault(texts[index], texts[0])}")
    first, *others = complete
    for other in others:
        if (differs := first.dates != other.dates).any():
            text = texts.filter(differs)[0]
            choices = dict.fromkeys(_as_strptime(_layout(text, reading.order) or "") for reading in complete)
            refuse(
                texts,
                differs,
                "{value} and all the other dates read in more than one order, such as day-first and "
                f"month-first: set time_format (--time-format) to {' or '.join(map(repr, choices))}",
            )
    return _narrowed(first.dates, first.layouts), " or ".join(dict.fromkeys(map(_as_strptime, first.layouts)))


def _other_orders(day_first: _Reading) -> tuple[str, ...]:
    """Those that are not yet ruled out: a day past the 12th is no month, and a year of four digits no day."""
    if day_first.failure is not None or len(day_first.layouts) > 1:
        return _ORDERS[1:]
    (layout,) = day_first.layouts
    is_day = _kind(layout) == "local" and (day_first.dates.dt.day() > 12).any()  # an offset can move the day
    return ("mdy",) * (not is_day) + ("ymd",) * ("%y" in layout)


def _fault(text: str, first: str) -> str:
    """Why a text does not read in a column that starts with `first`, and what to do."""
    alone = pl.Series([text])
    own = next((r for order in _ORDERS if (r := _read(alone, order, _unit(alone))).failure is None), None)
    if own is None and re.fullmatch(r"\d\d?:\d\d", text):
        return "may be hours or minutes: set time_format (--time-format) to '%H:%M' or '%M:%S'"
    if own is None and _NO_YEAR.match(" ".join(text.split())):
        return "has no year: set time_format (--time-format) to a pattern such as '%b %d %H:%M:%S'"
    if own is None:
        return f"cannot be read as a time: {_REMEDY}"
    kinds = {_kind(layout) for order in _ORDERS if (layout := _layout(first, order))} | {
        _kind(own.layouts[0])
    }
    if kinds == {"instant", "local"}:
        return f"and {first!r} cannot be compared, as just one has a UTC offset: give all times one, or none"
    return "has its parts in another order than the times before it: write all of them alike"


def _with_format(texts: pl.Series, time_format: str) -> pl.Series:
    layout = re.sub(r"%S(\.%f|(?![.,%]))", "%S%.f", time_format).replace("%z", "%#z")
    if ",%f" in layout:
        texts, layout = _with_points(texts), layout.replace(",%f", "%.f")
    if "%f" in layout or "%Z" in layout:
        raise InputError(
            "time_format takes fractions of a second as .%f, milliseconds as %3f, and zones as offsets (%z)"
        )
    texts = _with_leading_zeros(texts, time_format)
    spelled = texts
    for code, value in _left_out(_fields(time_format), texts).items():
        spelled, layout = spelled + f" {value}", layout + f" %{code}"
    try:
        dates = _parse(spelled, layout, _unit(texts))
    except POLARS_ERRORS as error:
        raise InputError(f"time_format {time_format!r} cannot be used: {first_line(error)}") from None
    refuse(texts, dates.is_null(), f"{{value}} does not fit time_format {time_format!r}: correct one of them")
    return _narrowed(dates, [layout])


def _fields(time_format: str) -> set[str]:
    """What a pattern reads, each under one code. Of a field that it had twice, one would be lost."""
    codes = "".join(_SAME_FIELDS.get(code, code) for code in re.findall(r"%[-_0#:.\d]*(.)", time_format))
    if twice := next((code for code in "YmdHMS" if codes.count(code) > 1), None):
        raise InputError(
            f"time_format {time_format!r} reads %{twice} twice: %m is the month, and %M the minute"
        )
    return set(codes)


def _left_out(fields: set[str], texts: pl.Series) -> dict[str, int]:
    """Values that complete a time. A month, a week and an hour stand for their start."""
    values = {}
    if fields & set("md") and not fields & set("YG"):
        values["Y"] = 1972 if texts.str.contains(LEAP_DAY).any() else 1970
    if fields & set("VUW"):
        values |= {} if fields & set("uwaAd") else {"u": 7 if "U" in fields else 1}
    elif fields & set("Ym") and not fields & set("djM"):
        values |= {code: 1 for code in "md" if code not in fields}
    if "H" in fields and "M" not in fields:
        values["M"] = 0
    if fields - {"f"} == {"M", "S"}:
        values["H"] = 0
    return values


def _with_leading_zeros(texts: pl.Series, time_format: str) -> pl.Series:
    """Stored as a number, 01:05:00 becomes 10500, which %H%M%S would take for ten to eleven."""
    parts = time_format.split(" ")
    widths = [
        len(part) + 2 * ("%Y" in part) if re.fullmatch("(%[YymdHMS]){2,}", part) else 0 for part in parts
    ]
    if not any(widths):
        return texts
    words = texts.str.splitn(" ", len(parts)).struct.unnest()
    padded = [pl.nth(number).str.zfill(width) for number, width in enumerate(widths)]
    return words.select(pl.concat_str(padded, separator=" ", ignore_nulls=True)).to_series()


def _with_points(texts: pl.Series) -> pl.Series:
    """With a point in place of a comma before the fraction of a second."""
    return texts.str.replace(r"([:.][0-9]{2}[:.][0-9]{2}),([0-9])", "${1}.${2}")


def _read(texts: pl.Series, order: str, unit: _Unit) -> _Reading:
    """Read with the layout of the first text, then with that of the first text left over, and so on."""
    dates = pl.Series(dtype=pl.Datetime(unit)).clear(len(texts))
    layouts: list[str] = []
    while dates.has_nulls():
        pending = dates.is_null().arg_true() if layouts else [0]
        layout = _layout(texts[pending[0]], order)
        if layout is None or layout in layouts or (layouts and _kind(layout) != _kind(layouts[0])):
            return _Reading(dates, layouts, order, pending[0])
        left = texts.gather(pending) if layouts else texts
        parsed = _parse(_with_whole_years(left, layout), layout, unit)
        dates = dates.scatter(pending, parsed) if layouts else parsed
        layouts.append(layout)
    return _Reading(dates, layouts, order, None)


def _with_whole_years(texts: pl.Series, layout: str) -> pl.Series:
    """Null where %y would take a single digit. `_layout` does not, and the first text must not decide."""
    before, year, _ = layout.partition("%y")
    if not year:
        return texts
    return texts.set(
        ~texts.str.contains(r"^\D*" + r"\d+\D+" * len(re.findall("%[dm]", before)) + r"\d\d"), None
    )


def _layout(text: str, order: str) -> str | None:
    """The pattern of one text. `order` settles what its shape leaves open."""
    if match := _TIME_OF_DAY.fullmatch(text):
        # Without seconds, 12:30 could be hours and minutes or minutes and seconds.
        is_clear = match["half"] or (match["seconds"] and match["colon"] == ":")
        if is_clear and not match["zone"]:
            return _clock_layout(match)
    if match := _DIGITS.fullmatch(text):
        if match["time"]:
            clock = "%H%M%S%.f" if "." in match["time"] else _DIGIT_CLOCKS[len(match["time"])]
            return f"%Y%m%d{match['t']}{clock}{'%#z' if match['z'] else ''}"
        return "%Y%m%d" + (match["gap"] + _clock_layout(match) if match["gap"] else "")
    match = _DATE.fullmatch(text)
    if match is None or _NO_YEAR.match(text):
        return None
    fields = match.group("a", "b", "c")
    if fields[0].isalpha():
        order = "mdy"
    elif len(fields[0]) == 4:
        order = "ymd"
    elif fields[1].isalpha():
        order = "dmy"
    parts = dict(zip(order, fields, strict=True))
    if len(parts["y"]) not in (2, 4) or len(parts["d"]) > 2:
        return None
    codes = {
        "d": "%d",
        "m": "%m" if parts["m"].isdigit() else "%b" if len(parts["m"]) == 3 else "%B",
        "y": "%Y" if len(parts["y"]) == 4 else "%y",
    }
    weekday = re.sub("[A-Za-z]+", lambda name: "%a" if len(name[0]) == 3 else "%A", match["weekday"] or "")
    date = weekday + codes[order[0]] + match["ab"] + codes[order[1]] + match["bc"] + codes[order[2]]
    return date + match["gap"] + _clock_layout(match) if match["gap"] else date


def _clock_layout(match: re.Match[str]) -> str:
    half = re.sub("[A-Za-z]+", "%p", match["half"] or "")
    zone = re.sub("[-+].*|[Zz]", "%#z", match["zone"] or "")
    seconds = match["seconds"][0] + "%S%.f" if match["seconds"] else ""
    return ("%I" if half else "%H") + match["colon"] + "%M" + seconds + half + zone


def _parse(texts: pl.Series, layout: str, unit: _Unit) -> pl.Series:
    """Datetimes with no zone, in UTC if the texts have one; null where a text does not fit."""
    if _kind(layout) == "time of day":
        texts, layout = "1970-01-01 " + texts, "%Y-%m-%d " + layout
    dates = _microseconds(texts, layout)
    # %Y would take the 24 of 25/02/24 for the year 24, and nanoseconds reach only so far.
    years = dates.dt.year()
    fits = years.is_between(1678, 2261) if unit == "ns" else years.is_between(1000, 9999)
    if unit == "ns":
        dates = texts.set(~fits.fill_null(False), None).str.to_datetime(layout, time_unit=unit, strict=False)
        dates = dates.dt.replace_time_zone(None)
    return dates if fits.all() else pl.select(pl.when(fits).then(dates)).to_series()


def _microseconds(texts: pl.Series, layout: str) -> pl.Series:
    """Polars is six times as fast where each field has one width, so those of the first text go first."""

    def parse(some: pl.Series, pattern: str) -> pl.Series:
        dates = some.str.to_datetime(pattern, time_unit="us", strict=False, cache=False)
        return dates.dt.replace_time_zone(None) if getattr(dates.dtype, "time_zone", None) else dates

    ending = re.search(r"%S%\.f( ?%#z)?$", layout)
    if not ending or len(texts) < _MANY or not (first := _ENDING.search(texts[0] or "")):
        return parse(texts, layout)
    if bool(ending[1]) != bool(first["utc"]) or "%y" in layout:  # that way, 2x would be the year 02
        return parse(texts, layout)
    fraction = f".%{len(first['digits'])}f" if first["digits"] else ""
    dates = parse(texts, f"{layout[: ending.start()]}%S{fraction}{first['utc'] or ''}")
    if not dates.has_nulls():
        return dates
    rest = dates.is_null().arg_true()
    return dates.scatter(rest, parse(texts.gather(rest), layout))


def _unit(texts: pl.Series) -> _Unit:
    return "ns" if texts.str.contains(r"\.[0-9]{6}0*[1-9]").any() else "us"


def _kind(layout: str) -> str:
    if not re.search("%[YyGFDxcs+]", layout) and not re.search("%-?[dmbBj]", layout):
        return "time of day"
    return "instant" if re.search("%[#:]*z|%[+s]|(?i:UTC|GMT)|Z$", layout) else "local"


def _narrowed(dates: pl.Series, layouts: list[str]) -> pl.Series:
    """The type that the layouts call for."""
    kind = _kind(layouts[0]) if layouts else "local"
    if kind == "time of day":
        return dates.dt.time()
    if kind == "instant":
        return dates.dt.replace_time_zone("UTC")
    return dates if any(re.search("%-?[HIklTRXcr]", layout) for layout in layouts) else dates.dt.date()


def _as_strptime(layout: str) -> str:
    return layout.replace("%.f", "").replace("%#z", "%z")
