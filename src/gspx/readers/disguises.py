"""Dates that pass for numbers: 20240128, 25.02, and a spreadsheet's 45347."""

import polars as pl

from gspx._util.arrays import Int64s
from gspx.model.clock import Clock
from gspx.readers.dates import BadTime

_YEAR, _MONTH, _DAY = r"(19|20)\d\d", "(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
_MONTH_DAY = rf"({_MONTH}(0[1-9]|1\d|2[0-9])|(0[13-9]|1[0-2])30|(0[13578]|1[02])31)"
DIGIT_DATE = rf"^{_YEAR}{_MONTH_DAY}(([01]\d|2[0-3])[0-5]\d([0-5]\d(\d{{3}}|\.\d{{1,9}})?)?)?(\.0)?$"
_YEAR_LAST = rf"^([1-9]|{_DAY}){_DAY}{_YEAR}$"
# A column of these reads as dates or as numbers, and only the user knows which. October may have lost a zero.
_OPEN_DATES = {
    rf"^([1-9]|{_DAY})\.({_MONTH}|1)$": "'%d.%m'",
    rf"^{_MONTH}\.{_DAY}$": "'%m.%d'",
    rf"^([1-9]|{_MONTH})\.{_YEAR}$": "'%m.%Y'",
    rf"^{_YEAR}\.({_MONTH}|1)$": "'%Y.%m'",
    _YEAR_LAST: "'%d%m%Y' or '%m%d%Y'",
}
# With no leading zeros, most such columns are decimals. Those that show each of the signs are open too: a
# month's last days, or places that vary as those of decimals seldom do.
_SHORT_DAY, _SHORT_MONTH, _ONE_PLACE = rf"([1-9]|{_DAY})", "([1-9]|1[0-2])", r"\.\d$"
_SHORT_DATES = {
    rf"^{_SHORT_DAY}\.{_SHORT_MONTH}$": ("'%d.%m'", [r"^[23]\d|\.1\d$"]),
    rf"^{_YEAR}\.{_SHORT_MONTH}$": ("'%Y.%m'", [r"\.1\d$"]),
    rf"^{_SHORT_MONTH}\.{_SHORT_DAY}$": ("'%m.%d'", [r"\.\d0$", _ONE_PLACE]),
}
# These are dates less often, so they stay numbers.
_POSSIBLE_DATES = {
    rf"^{_YEAR}{_MONTH}$": "'%Y%m'",
    rf"^\d\d{_MONTH_DAY}$": "'%y%m%d'",
    rf"^{_YEAR}{_MONTH_DAY}([01]\d|2[0-3])$": "'%Y%m%d%H'",
}
PATTERNS = [DIGIT_DATE, *_OPEN_DATES, *_SHORT_DATES, *_POSSIBLE_DATES]
_SHEET_DAYS = range(32_874, 54_789)  # how spreadsheets number the days of 1990 to 2049
_MAY_BE_DATES = (
    "holds numbers that may be dates with no date format: "
    "set time_format (--time-format) to {} for dates, or to number"
)
_SAMPLE = 100


def first_unlike(texts: pl.Series, pattern: str) -> int | None:
    """The index of the first text that does not match. It is nearly always among the first few."""
    for part in (texts.head(_SAMPLE), texts):
        if (unlike := ~part.cast(pl.String).str.contains(pattern)).any():
            return int(unlike.arg_true()[0])
    return None


def all_match(texts: pl.Series, pattern: str) -> bool:
    return first_unlike(texts, pattern) is None


def mostly_digit_dates(texts: pl.Series) -> bool:
    sample = texts.gather_every(len(texts) // _SAMPLE + 1)
    return 2 * sample.str.contains("|".join([DIGIT_DATE, _YEAR_LAST, *_POSSIBLE_DATES])).sum() > len(sample)


def refuse_open_dates(texts: pl.Series) -> None:
    formats = [
        time_format
        for pattern, time_format in _OPEN_DATES.items()
        if all_match(texts, pattern) and not all_match(texts, r"\.1$")
    ] or [
        time_format
        for pattern, (time_format, signs) in _SHORT_DATES.items()
        if all_match(texts, pattern)
        and all(texts.str.contains(sign).any() for sign in signs)
        and texts.str.extract(r"\.(.*)").n_unique() > 1
    ]
    if formats:
        raise BadTime(
            0,
            f"{texts[0]!r} and all the other times may be dates or numbers: "
            f"set time_format (--time-format) to {formats[0]} for dates, or to number",
        )


def digit_doubt(texts: pl.Series) -> str:
    """The doubt about numbers such as 202401, or about dates such as 20240128 with a 0 among them."""
    if not mostly_digit_dates(texts):
        return ""
    for pattern, time_format in _POSSIBLE_DATES.items():
        if all_match(texts, pattern):
            return _MAY_BE_DATES.format(time_format)
    if not texts.str.contains(DIGIT_DATE).any():
        return ""
    odd = texts[first_unlike(texts, DIGIT_DATE) or 0]
    return (
        f"is read as numbers, since {odd!r} is not a date as most of them are: "
        "correct it, or set time_format (--time-format) to number"
    )


def day_numbers(ticks: Int64s, clock: Clock) -> str:
    """The doubt about numbers that all lie where a spreadsheet's dates do."""
    if clock.kind != "number" or not len(ticks):
        return ""
    days = (int(tick) // 10**clock.decimals for tick in (ticks.min(), ticks.max()))
    return _MAY_BE_DATES.format("excel") if all(day in _SHEET_DAYS for day in days) else ""
