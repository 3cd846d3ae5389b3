"""Sorting events into transactions."""

from typing import NamedTuple

import numpy as np
import polars as pl

from gspx._util.arrays import Flags, Int32s, Int64s, Ints


class Runs(NamedTuple):
    """Rows in the order of their keys, cut where a key changes."""

    keys: list[Int64s]  # each key, with a value for each run
    offsets: Int64s
    items: Int32s  # rising within a run, each once


def runs_of(keys: list[Ints], items: Ints) -> Runs:
    """Rows that pack into one word sort several times as fast as columns do."""
    columns = [*keys, items]
    if not len(items):
        return Runs([np.zeros(0, np.int64) for _ in keys], np.zeros(1, np.int64), np.zeros(0, np.int32))
    lows = [*(int(key.min()) for key in keys), 0]
    widths = [(int(column.max()) - low).bit_length() for column, low in zip(columns, lows, strict=True)]
    if sum(widths) > 64:
        return _wide_runs(keys, items)

    # Unsigned words wrap around, so the lowest values can be taken off in one step.
    bits = 32 if sum(widths) <= 32 else 64
    words, lowest = np.zeros(len(items), f"uint{bits}"), 0
    for column, low, width in zip(columns, lows, widths, strict=True):
        words <<= width
        np.add(words, column, out=words, dtype=words.dtype, casting="unsafe")
        lowest = (lowest << width) + low
    words -= lowest % 2**bits
    words.sort()
    if not (fresh := changes(words)).all():
        words = words.compress(fresh)  # three times as fast as indexing

    codes = (words & (2 ** widths[-1] - 1)).astype(np.int32)
    words >>= widths[-1]
    starts = changes(words).nonzero()[0]
    words = words.take(starts)
    heads = []
    for low, width in zip(lows[-2::-1], widths[-2::-1], strict=True):
        heads.append((words & (2**width - 1)).astype(np.int64) + low)
        words >>= width
    return Runs(heads[::-1], np.append(starts, len(codes)), codes)


def changes(values: Ints) -> Flags:
    """Where a run of equal values starts."""
    flags = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=flags[1:])
    return flags


def _wide_runs(keys: list[Ints], items: Ints) -> Runs:
    frame = pl.DataFrame({str(number): column for number, column in enumerate([*keys, items])})
    *ordered, codes = (series.to_numpy() for series in frame.sort(frame.columns))
    opens = np.logical_or.reduce([changes(key) for key in ordered])
    fresh = opens | changes(codes)
    offsets = np.append(opens[fresh].nonzero()[0], np.count_nonzero(fresh))
    return Runs([key[opens].astype(np.int64) for key in ordered], offsets, codes[fresh].astype(np.int32))
