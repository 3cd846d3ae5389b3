"""The join phase: merging the frequent patterns of one size into candidates one item longer."""

import functools
from collections.abc import Callable

import numpy as np

from gspx._util.arrays import Int32s, Int64s, Ints, offsets_of
from gspx.model.trie import ABSENT, child_keys
from gspx.search.gsp.level import Batch, Level
from gspx.search.gsp.lookups import binary_lookup, table_lookup

_MOST_CELLS = 1 << 17  # in a table that is too small for the ledger of memory


class Join:
    """Two patterns merge when the left less its first item equals the right less its last.

    The paper's example:

    >>> from gspx.search.gsp.example import PAIRS, TRIPLES, spell
    >>> spell(TRIPLES)
    ['(1 2)(3)', '(1 2)(4)', '(1)(3 4)', '(1 3)(5)', '(2)(3 4)', '(2)(3)(5)']
    >>> spell(Join(TRIPLES, len(PAIRS.step)).merge(slice(0, 6)))
    ['(1 2)(3 4)', '(1 2)(3)(5)']
    """

    def __init__(self, level: Level, n_shorter: int) -> None:
        """`level` has two items or more, and the level before it has `n_shorter` patterns."""
        self.level = level
        # Sorted by prefix, the patterns that start with a given suffix are one range.
        suffix = level.suffix.astype(np.int64)
        self.children: Int64s = np.bincount(level.prefix, minlength=n_shorter)
        self.child_offsets = offsets_of(self.children)
        self._first = self.child_offsets.take(suffix)
        self.fan: Int64s = self.children.take(suffix)  # how many candidates each left pattern has
        self._offsets = offsets_of(self.fan)
        self.n_merged = int(self._offsets[-1])

    def merge(self, lefts: slice) -> Batch:
        rows = np.arange(lefts.stop - lefts.start).repeat(self.fan[lefts])
        right = (self._first[lefts] - self._offsets[lefts]).take(rows, mode="wrap")
        right += np.arange(self._offsets[lefts.start], self._offsets[lefts.stop])
        return Batch(lefts, rows, right)

    def merge_counted(self, left: Int32s, step: Int32s, support: Int32s) -> Batch:
        """Only the candidates that add these steps to these rising patterns. Some may not be candidates."""
        order = np.argsort(child_keys(left, step))
        right = self._child(self.level.suffix.take(left), step.take(order))
        lefts = slice(int(left[0]), int(left[-1]) + 1)
        rows = np.subtract(left, lefts.start, dtype=np.int64)
        return Batch(lefts, rows, right, support=support.take(order)).where(right != ABSENT)

    @functools.cached_property
    def _child(self) -> Callable[[Ints, Ints], Int64s]:
        """From a prefix and a step to the pattern of this level, or ABSENT."""
        width = np.int64(self.level.step.max()) + 2  # the last column takes all higher steps

        def keys(prefix: Ints, step: Ints) -> Int64s:
            found: Int64s = prefix * width + np.minimum(step + 1, width)
            return found

        known, size = keys(self.level.prefix, self.level.step), len(self.children) * int(width)
        find = table_lookup(known, size) if size <= min(8 * len(known), _MOST_CELLS) else binary_lookup(known)
        return lambda prefix, step: find(keys(prefix, step)).astype(np.int64)

    def numbering(self) -> Int64s:
        """Merged pairs are numbered in order, from 1: that of (left, right) is `numbering[left] + right`."""
        return self._offsets[:-1] - self._first + 1
