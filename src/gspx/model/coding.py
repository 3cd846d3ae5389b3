"""Values as integer codes."""

import itertools
import operator
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Set
from typing import Any, NamedTuple

import numpy as np

from gspx._util.arrays import Flags, Ints, blocks
from gspx.model.labels import label_order


class Coded(NamedTuple):
    """A column as indices into a list of values. Some values may be unused, equal, or None for missing."""

    codes: Ints
    values: list[Any]

    def take(self, rows: Ints | Flags) -> "Coded":
        return Coded(self.codes[rows], self.values)

    def mapped(self, function: Callable[[Any], Any]) -> "Coded":
        return Coded(self.codes, list(map(function, self.values)))

    def among(self, wanted: Set[Hashable]) -> Flags:
        if wanted.isdisjoint(self.values):
            return np.zeros(len(self.codes), bool)
        return np.array([value in wanted for value in self.values]).take(self.codes)

    def equals(self, wanted: Hashable) -> Flags:
        return self.among({wanted})

    def cleaned(self) -> "Coded":
        """With texts as `clean` leaves them, and blank ones missing."""
        return self._with_texts(lambda text: clean(text) or None)

    def without_blanks(self) -> "Coded":
        return self._with_texts(lambda text: text if text.strip() else None, keeps=str.strip)

    def _case_folded(self) -> "Coded":
        """Texts that differ only in letter case take their commonest spelling, or the least of those."""
        counts = np.bincount(self.codes, minlength=len(self.values)).tolist()
        texts = ((-n, value) for n, value in zip(counts, self.values, strict=True) if type(value) is str)
        spelling = {text.casefold(): text for _, text in sorted(texts, reverse=True)}
        return self._with_texts(lambda text: spelling[text.casefold()])

    def _with_texts(
        self, change: Callable[[str], str | None], keeps: Callable[[str], Any] | None = None
    ) -> "Coded":
        """`keeps` is a quick test that `change` leaves a text as it is."""
        kinds = set(map(type, self.values))
        if str not in kinds or (keeps and kinds == {str} and all(map(keeps, self.values))):
            return self
        return Coded(self.codes, [change(value) if type(value) is str else value for value in self.values])

    def ranked(self, ignore_case: bool = False, all_used: bool = False) -> "Coded":
        """With just the values in use, each once, in an order that the order of the rows cannot change.

        `all_used` says that no row was dropped since the values were coded, which spares a pass.
        """
        if ignore_case:
            return self.ranked()._case_folded().ranked()
        used = np.full(len(self.values), all_used and len(self.codes) > 0)
        if not all_used:
            used[self.codes] = True
        present = list(itertools.compress(self.values, used.tolist()))
        ordered = _in_order(list(dict.fromkeys(present)))
        if ordered == self.values:
            return self
        rank = dict(zip(ordered, itertools.count()))
        table = np.zeros(len(used), np.int32)
        table[used] = np.fromiter(map(rank.__getitem__, present), np.int32, len(present))
        return Coded(table.take(self.codes), ordered)


def clean(text: str) -> str:
    """Drop the differences that nobody can see: padding, no-break spaces, and two spellings of an accent."""
    if text.isascii():
        return text.strip(" \t\n\r\f\v\0")
    return unicodedata.normalize("NFC", text.strip("\0\u200b\ufeff").strip().replace("\u00a0", " "))


def code_values(values: Iterable[Hashable], size: int | None = None) -> Coded:
    """Number values in the order in which they first appear. `size` is for values that have no length."""
    numbers: dict[Hashable, int] = defaultdict(itertools.count().__next__)
    codes = np.empty(operator.length_hint(values) if size is None else size, np.int32)
    numbered = map(numbers.__getitem__, values)
    for part in blocks(0, len(codes)):
        codes[part] = np.fromiter(numbered, np.int32, part.stop - part.start)
    return Coded(codes, list(numbers))


def code_integers(values: Ints) -> Coded:
    """Number integers in rising order."""
    if (close := code_close_integers(values)) is not None:
        return close
    distinct, codes = np.unique(values, return_inverse=True)
    return Coded(codes, distinct.tolist())


def code_close_integers(values: Ints) -> Coded | None:
    """Through a table, which is several times as fast as a sort or a dict; None if they lie too far apart."""
    high = int(values.max()) if len(values) else 0
    low = 0 if values.dtype.kind == "u" and high < len(values) else int(values.min(initial=high))
    if high - low > 4 * len(values) + 2**16 or high >= 2**63:
        return None
    if 0 <= low <= high - low:  # a table from 0 is at most twice as long, and spares a pass
        low, places = 0, values.astype(np.int64, copy=False)
    else:
        places = np.subtract(values, low, dtype=np.int64, casting="unsafe")
    used = np.zeros(high - low + 1, bool)
    used[places] = True
    present = used.nonzero()[0]
    table = np.empty(len(used), np.int32)
    table[present] = np.arange(len(present))
    return Coded(table.take(places), (present + low).tolist())


def _in_order(values: list[Any]) -> list[Any]:
    """Numerals go by length first, so that ids come out of a text file as they do out of a typed one."""
    if set(map(type, values)) != {str}:
        return list(map(values.__getitem__, label_order(values)))
    values.sort()
    return sorted(values, key=len) if "".join(values).isdigit() else values
