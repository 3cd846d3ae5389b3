"""Events from nested Python lists."""

import array
import contextlib
import itertools
import operator
from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from gspx._util.arrays import Int64s, blocks, lengths_of, offsets_of
from gspx.errors import InputError
from gspx.model.clock import Clock, ticks_of
from gspx.model.coding import Coded, code_close_integers, code_values
from gspx.model.events import Events, check_size

TRANSACTION_TYPES = (list, tuple, set, frozenset, np.ndarray)
_FEW = 1000  # items, which a dict codes as fast as an array does


def from_nested(
    sequences: Iterable[Any], times: Iterable[Any] | None = None, what: str = "sequence"
) -> Events:
    """A list, tuple or set in a sequence is a transaction; anything else is one item."""
    rows, sequence_offsets, encoded = _sequences(sequences, what)
    if encoded is not None:
        transaction_offsets = np.arange(sequence_offsets[-1] + 1)
    else:
        entries = _flatten(rows)
        kinds = set(map(type, entries))
        if not kinds <= {list, tuple, set, frozenset}:
            entries = [_values(e) if isinstance(e, TRANSACTION_TYPES) else [e] for e in entries]
        transaction_offsets = _offsets(entries)
        encoded = _encode(entries, transaction_offsets, kinds == {list}, tuples_are_items=True)
        if encoded is None:
            odd = next(item for item in _flatten(entries) if not _is_hashable(item))
            raise InputError(f"an item must be hashable, such as a text or a number; found {odd!r:.60}")
    items, labels = encoded.codes.astype(np.int32, copy=False), encoded.values
    ticks, clock = (None, Clock()) if times is None else _ticks(times, sequence_offsets)
    return Events(items, transaction_offsets, sequence_offsets, labels, ticks, clock)


def _sequences(sequences: Iterable[Any], what: str) -> tuple[list[Any], Int64s, Coded | None]:
    """As rows, with their offsets, and their values if all are items."""
    if type(sequences) is list and _starts_with_integer(sequences):
        # Encoding refuses any row that is no list, which spares short ones a pass for their types.
        with contextlib.suppress(TypeError):
            offsets = _offsets(sequences)
            if offsets[-1] > _FEW and (encoded := _encode_small_integers(sequences)):
                return sequences, offsets, encoded
    rows, all_lists = _rows(sequences, what)
    offsets = _offsets(rows)
    return rows, offsets, _encode(rows, offsets, all_lists, tuples_are_items=False)


def _starts_with_integer(rows: list[Any]) -> bool:
    return bool(rows and type(rows[0]) is list and rows[0] and type(rows[0][0]) is int)


def _rows(rows: Iterable[Any], what: str) -> tuple[list[Any], bool]:
    """The rows as lists or tuples, and whether all are lists."""
    unordered = (str, bytes, set, frozenset, Mapping)
    if isinstance(rows, unordered) or not isinstance(rows, Iterable):
        raise InputError(f"expected a list with a list for each {what}, not {type(rows).__name__}")
    rows = rows if isinstance(rows, list) else list(rows)
    kinds = set(map(type, rows))
    if kinds <= {list, tuple}:
        return rows, tuple not in kinds
    for kind in kinds:
        if issubclass(kind, unordered) or not issubclass(kind, Iterable):
            number = list(map(type, rows)).index(kind)
            raise InputError(f"{what} {number} must be a list, not {kind.__name__}: {rows[number]!r:.60}")
    return [_values(row) for row in rows], True


def _values(row: Iterable[Any]) -> list[Any]:
    # Python's own types would drop nanoseconds, and turn a 32-bit 0.1 into 0.10000000149.
    if isinstance(row, np.ndarray) and row.dtype.char not in "Mmfe":
        return list(np.atleast_1d(row).tolist())
    return list(row)


def _offsets(rows: list[Any]) -> Int64s:
    offsets = offsets_of(np.fromiter(map(len, rows), np.int64, len(rows)))
    check_size(int(offsets[-1]), "events")
    return offsets


def _flatten(rows: list[Any]) -> list[Any]:
    flat: list[Any] = []
    for part in blocks(0, len(rows)):
        deque(map(flat.extend, rows[part]), maxlen=0)
    return flat


def _encode(rows: list[Any], offsets: Int64s, all_lists: bool, tuples_are_items: bool) -> Coded | None:
    """The rows' values, or None if some of them are not items."""
    size, first = int(offsets[-1]), next(itertools.chain.from_iterable(rows), None)
    if isinstance(first, TRANSACTION_TYPES) and not tuples_are_items:
        return None
    may_be_small = size > _FEW and type(first) is int
    if may_be_small and (items := _encode_small_integers(rows if all_lists else [_flatten(rows)])):
        return items
    try:
        items = code_values(itertools.chain.from_iterable(rows), size)
    except TypeError:
        return None
    kinds = set(map(type, items.values))
    if not tuples_are_items and any(issubclass(kind, TRANSACTION_TYPES) for kind in kinds):
        return None
    if not kinds <= {str, int} and any(map(is_missing, items.values)):
        raise InputError("an item is missing (NaN): drop it or give it a name")
    return items


def _encode_small_integers(rows: list[list[Any]]) -> Coded | None:
    buffer = array.array("I")
    try:
        for part in blocks(0, len(rows)):
            deque(map(buffer.fromlist, rows[part]), maxlen=0)
    except (TypeError, OverflowError):
        return None
    return code_close_integers(np.frombuffer(buffer, np.uintc))


def _is_hashable(item: Any) -> bool:
    try:
        hash(item)
    except TypeError:
        return False
    return True


def is_missing(label: Any) -> bool:
    try:
        return bool(operator.ne(label, label))
    except TypeError:  # pandas.NA
        return True


def _ticks(times: Iterable[Any], sequence_offsets: Int64s) -> tuple[Int64s, Clock]:
    rows = _rows(times, "sequence of times")[0]
    offsets = _offsets(rows)
    if len(offsets) != len(sequence_offsets):
        raise InputError(
            f"there are {len(sequence_offsets) - 1} sequences but {len(offsets) - 1} lists of times"
        )
    given, needed = lengths_of(offsets), lengths_of(sequence_offsets)
    if (given != needed).any():
        number = (given != needed).argmax()
        raise InputError(f"sequence {number} has {needed[number]} transactions but {given[number]} times")
    return ticks_of(_flatten(rows))
