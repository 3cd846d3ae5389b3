"""Array types, and helpers for ragged arrays: flat values cut into rows by offsets."""

import itertools
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Int32s: TypeAlias = NDArray[np.int32]
Int64s: TypeAlias = NDArray[np.int64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]


def offsets_of(lengths: Ints | Flags) -> Int64s:
    """Where rows of these lengths start, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=offsets[1:])
    return offsets


def lengths_of(offsets: Ints) -> Int64s:
    return np.subtract(offsets[1:], offsets[:-1], dtype=np.int64)


def rows_of(offsets: Ints) -> Int64s:
    """The row of each value."""
    return np.arange(len(offsets) - 1).repeat(lengths_of(offsets))


def ranges(starts: Ints, lengths: Ints) -> Int64s:
    """The ranges start .. start + length, end to end.

    >>> ranges(np.array([7, 2]), np.array([2, 3])).tolist()
    [7, 8, 2, 3, 4]
    """
    return _ranges(starts, lengths, offsets_of(lengths))


def _ranges(starts: Ints, lengths: Ints, offsets: Int64s) -> Int64s:
    values: Int64s = (starts - offsets[:-1]).repeat(lengths)
    values += np.arange(offsets[-1])
    return values


def take_rows(offsets: Ints, rows: Ints) -> tuple[Int64s, Int64s]:
    """The indices of the values of `rows`, and the offsets that cut them into those rows."""
    starts = offsets.take(rows)
    lengths = offsets[1:].take(rows) - starts
    own = offsets_of(lengths)
    return _ranges(starts, lengths, own), own


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """A read-only view."""
    view = array.view()
    view.flags.writeable = False
    return view


def balanced_slices(work: Ints, count: int, at_least: int, at_most: int = 2**62) -> list[slice]:
    """Cut tasks into about `count` runs of equal work, within bounds on the work of a run.

    >>> balanced_slices(np.array([4, 1, 1, 1, 1]), 2, at_least=1)
    [slice(0, 1, None), slice(1, 5, None)]
    """
    total = int(work.sum())
    size = min(max(-(-total // count), at_least), at_most)
    if total <= size:
        return [slice(0, len(work))]
    return _cut(work.cumsum().searchsorted(np.arange(size, total, size)) + 1, len(work))


def shrinking_slices(work: Floats, n_threads: int, at_least: float, at_most: float) -> list[slice]:
    """Cut tasks into runs for threads to take in turn. The last are small, so that all end together.

    >>> [run.stop for run in shrinking_slices(np.ones(100), 2, at_least=10, at_most=100)]
    [34, 56, 71, 81, 91, 100]
    """
    ends = work.cumsum()
    total, done, goals = float(ends[-1]), 0.0, []
    while True:
        size = min(max((total - done) / (2 * n_threads - 1), at_least), at_most)
        if (done := done + size) + size / 4 >= total:
            break
        goals.append(done)
    return _cut(ends.searchsorted(goals) + 1, len(work))


def even_slices(offsets: Ints, count: int) -> list[slice]:
    """Cut rows into at most `count` runs with about as many values each. There is always one run.

    >>> even_slices(np.array([0, 4, 5, 6, 7, 8]), 2)
    [slice(0, 1, None), slice(1, 5, None)]
    """
    cuts = offsets.searchsorted(np.arange(1, count) * int(offsets[-1]) // count)
    return _cut(cuts, len(offsets) - 1) or [slice(0, 0)]


def _cut(places: Ints, size: int) -> list[slice]:
    return [slice(lo, hi) for lo, hi in itertools.pairwise([0, *places.tolist(), size]) if lo < hi]


def blocks(start: int, stop: int, size: int = 1 << 17) -> Iterator[slice]:
    """Parts of a range. Python sees Ctrl-C only between calls, so long work goes a block at a time."""
    return (slice(lo, min(lo + size, stop)) for lo in range(start, stop, size))
