"""Events from nested Python lists."""

import array
import functools
import itertools
import operator
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from gspx.arrays import Int32s, Int64s, lengths_of, offsets_of
from gspx.clock import Clock, ticks_of
from gspx.errors import InputError
from gspx.readers.events import Events, check_size

TRANSACTION_TYPES = (list, tuple, set, frozenset, np.ndarray)


def from_nested(
    sequences: Iterable[Any], times: Iterable[Any] | None = None, what: str = "sequence"
) -> Events:
    """A list, tuple or set in a sequence is a transaction; anything else is one item."""
    entries, sequence_offsets = _flatten(_rows(sequences, what))
    encoded = _encode(entries)
    if encoded is not None:
        transaction_offsets = np.arange(len(entries) + 1)
    else:
        if not all(issubclass(kind, TRANSACTION_TYPES) for kind in set(map(type, entries))):
            entries = [entry if isinstance(entry, TRANSACTION_TYPES) else (entry,) for entry in entries]
        flat, transaction_offsets = _flatten(entries)
        encoded = _encode(flat, tuples_are_items=True)
        if encoded is None:
            odd = next(item for item in flat if _encode([item], tuples_are_items=True) is None)
            raise InputError(f"an item must be hashable, such as a text or a number; found {odd!r:.60}")
    items, labels = encoded
    ticks, clock = (None, Clock()) if times is None else _ticks(times, sequence_offsets)
    return Events(items, transaction_offsets, sequence_offsets, labels, ticks, clock)


def _rows(rows: Iterable[Any], what: str) -> list[Any]:
    """The rows as a list of ordered collections."""
    unordered = (str, bytes, set, frozenset, Mapping)
    if isinstance(rows, unordered) or not isinstance(rows, Iterable):
        raise InputError(f"expected a list with a list for each {what}, not {type(rows).__name__}")
    rows = rows if isinstance(rows, list) else list(rows)
    kinds = set(map(type, rows))
    if kinds <= {list, tuple}:
        return rows
    for kind in kinds:
        if issubclass(kind, unordered) or not issubclass(kind, Iterable):
            number = list(map(type, rows)).index(kind)
            raise InputError(f"{what} {number} must be a list, not {kind.__name__}: {rows[number]!r:.60}")
    return [row if isinstance(row, Collection) else list(row) for row in rows]


def _flatten(rows: list[Any]) -> tuple[list[Any], Int64s]:
    offsets = offsets_of(np.fromiter(map(len, rows), np.int64, len(rows)))
    check_size(int(offsets[-1]), "events")
    if np.ndarray in map(type, rows):  # `+=` would add an array's values
        rows = [_values(row) if isinstance(row, np.ndarray) else row for row in rows]
    flat: list[Any] = []
    functools.reduce(list.__iadd__, rows, flat)
    return flat, offsets


def _values(row: np.ndarray[Any, Any]) -> list[Any]:
    return list(row) if row.dtype.kind in "Mm" else list(row.tolist())


def _encode(flat: list[Any], tuples_are_items: bool = False) -> tuple[Int32s, Sequence[Hashable]] | None:
    """Codes and labels, or None if some values are not items."""
    if len(flat) > 1000 and type(flat[0]) is int and (small := _encode_small_integers(flat)):
        return small
    codes: dict[Hashable, int] = defaultdict(itertools.count().__next__)
    try:
        items = np.fromiter(map(codes.__getitem__, flat), np.int32, len(flat))
    except TypeError:
        return None
    kinds = set(map(type, codes))
    if not tuples_are_items and any(issubclass(kind, TRANSACTION_TYPES) for kind in kinds):
        return None
    if not kinds <= {str, int} and any(map(is_missing, codes)):
        raise InputError("an item is missing (NaN): drop it or give it a name")
    return items, list(codes)


def is_missing(label: Any) -> bool:
    try:
        return bool(operator.ne(label, label))
    except TypeError:  # pandas.NA
        return True


def _encode_small_integers(flat: list[Any]) -> tuple[Int32s, Sequence[Hashable]] | None:
    """A table in place of a dict: three times as fast."""
    try:
        values = np.frombuffer(array.array("I", flat), np.uintc)
    except (TypeError, OverflowError):
        return None
    size = int(values.max()) + 1
    if size > 4 * len(flat):
        return None
    indices = values.astype(np.intp)
    table = np.zeros(size, np.int32)
    table[indices] = 1
    present = table.nonzero()[0]
    table[present] = np.arange(len(present))
    return table.take(indices), present.tolist()


def _ticks(times: Iterable[Any], sequence_offsets: Int64s) -> tuple[Int64s, Clock]:
    flat, offsets = _flatten(_rows(times, "sequence of times"))
    if len(offsets) != len(sequence_offsets):
        raise InputError(
            f"there are {len(sequence_offsets) - 1} sequences but {len(offsets) - 1} lists of times"
        )
    given, needed = lengths_of(offsets), lengths_of(sequence_offsets)
    if (given != needed).any():
        number = (given != needed).argmax()
        raise InputError(f"sequence {number} has {needed[number]} transactions but {given[number]} times")
    return ticks_of(flat)
