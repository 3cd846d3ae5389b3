"""Data that reads without fault and is likely not what was meant. What would merge sequences is refused."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from gspx.errors import InputError, warn
from gspx.model.events import Events

# What databases, data frames and trackers write for no value.
_NULL_WORDS = frozenset(
    {
        form.format(word)
        for word in ("NULL", "null", "Null", "NONE", "none", "None")
        for form in ("{}", "({})", "[{}]", "<{}>")
    }
    | {r"\N", "undefined", "(not set)", "(blank)", "-", "?", "."}
    | {"NaN", "nan", "NAN", "NA", "<NA>", "N/A", "n/a", "#N/A", "#NULL!", "#REF!", "#VALUE!"}
)
_ROUNDED = re.compile(r"\0([1-9](?:[.,][0-9]{1,9})?E\+1[1-9])(?=\0)")
_CODE = re.compile("[A-Z]{1,3}")


def holds_null_word(ids: Iterable[Hashable]) -> bool:
    return not _NULL_WORDS.isdisjoint(ids)


def id_census(ids: Iterable[Hashable]) -> Counter[str | int]:
    """Each word for no value, the codes such as "DE" by their length, and other ids as 0. These add up."""
    return Counter(
        text if text in _NULL_WORDS else len(text) if _CODE.fullmatch(text) else 0 for text in _texts(ids)
    )


def check_ids(census: Counter[str | int], column: Hashable) -> None:
    """Refuse a word for no value, unless it is one code among others: "NA" beside "DE" and "FR"."""
    mostly_codes = census[1] + census[2] + census[3] >= census[0]
    words = [
        word
        for word in sorted(_NULL_WORDS.intersection(census))
        if not (_CODE.fullmatch(word) and mostly_codes and census[len(word)])
    ]
    if words:
        raise InputError(
            f"the id {_either(words)} in the column {column!r} may stand for no id, and would make one "
            f"sequence of all such rows: skip them with {_as_missing(words)}, "
            "or keep it as a name with missing=[] (--missing '')"
        )


def check_digits(names: Sequence[Hashable], what: str) -> None:
    """A spreadsheet writes a long number as 1.23457E+12, which makes one name of many."""
    if names and isinstance(names[0], str) and (rounded := _ROUNDED.search(_joined(_texts(names)))):
        raise InputError(
            f"the {what} {rounded[1]!r} is a long number that a spreadsheet has rounded, so different ones "
            "have become equal: export the column again as text"
        )


def stray_blanks(items: Sequence[Hashable]) -> list[str]:
    words = sorted(word for word in _NULL_WORDS.intersection(items) if len(word) > 2 or word == r"\N")
    if not words:
        return []
    return [f"{_either(words)} counts as an item: if it stands for none, set {_as_missing(words)}"]


def _either(words: list[str]) -> str:
    return " or ".join(f"'{word}'" for word in words)


def _as_missing(words: list[str]) -> str:
    flags = " ".join(f"--missing '{word}'" for word in words)
    return f"missing={words!r} ({flags})"


def look_alikes(names: Iterable[Hashable]) -> list[list[str]]:
    """Groups of names that differ only in case, spacing, the width of letters, or a final stop or ".0".

    >>> look_alikes(["tea", "milk", "Tea.", 7, "7", "7.0"])
    [['tea', 'Tea.'], ['7', '7.0']]
    """
    texts = _texts(names)
    # As one text, a million ids take a few calls.
    spelled = _joined(texts)
    folded = " ".join(unicodedata.normalize("NFKC", spelled).casefold().split())
    for ending in (" \0", "\0 ", ".0\0", ".\0"):
        folded = folded.replace(ending, "\0")
    if folded == spelled or len(set(keys := folded.split("\0")[1:-1])) == len(texts):
        return []
    groups: dict[str, list[str]] = {}
    for key, text in zip(keys, texts, strict=True):
        groups.setdefault(key, []).append(text)
    return [group for group in groups.values() if len(group) > 1]


def warn_of_data(skipped_rows: int, items: Iterable[Hashable], ids: Iterable[Hashable] = ()) -> None:
    if skipped_rows:
        warn(f"skipped {_rows(skipped_rows)} with no sequence id or no item")
    for what, names in (("items", items), ("sequence ids", ids)):
        if groups := look_alikes(names):
            shown = groups[0][:3]
            more = f" (and {len(groups) - 1:,} more such groups)" if len(groups) > 1 else ""
            by_case = len({name.casefold() for name in shown}) < len(shown)
            remedy = "set ignore_case (--ignore-case)" if by_case else "spell them alike"
            warn(
                f"{' and '.join(f'{name!r:.60}' for name in shown)} look alike but count as different "
                f"{what}{more}: to make them one, {remedy}"
            )


def warn_of(events: Events) -> None:
    for remark in events.remarks:
        warn(remark)
    if events.repeated_headers:
        warn(f"skipped {_rows(events.repeated_headers)} in which the header comes again")
    warn_of_data(events.skipped_rows - events.repeated_headers, events.labels, events.ids or ())


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"


def _texts(names: Iterable[Hashable]) -> list[str]:
    texts = [name for name in names if type(name) is str]
    return [text for text in texts if "\0" not in text] if "\0" in "".join(texts) else texts


def _joined(texts: list[str]) -> str:
    return "\0".join(["", *texts, ""])
