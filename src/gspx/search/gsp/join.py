"""The join phase: merging the frequent patterns of one size into candidates one item longer."""

import functools

import numpy as np

from gspx._util.arrays import Int32s, Int64s, offsets_of
from gspx.model.trie import ABSENT, child_keys, positions_in
from gspx.search.gsp.level import Batch, Level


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
        offsets = self._offsets[lefts.start : lefts.stop + 1] - self._offsets[lefts.start]
        right = (self._first[lefts] - offsets[:-1]).repeat(self.fan[lefts])
        right += np.arange(len(right))
        return Batch(lefts, offsets, right)

    def merge_counted(self, left: Int32s, step: Int32s, support: Int32s) -> Batch:
        """Only the candidates that add these steps to these rising patterns. Some may not be candidates."""
        order = np.argsort(child_keys(left, step))
        right = positions_in(self._keys, child_keys(self.level.suffix.take(left), step.take(order)))
        lefts = slice(int(left[0]), int(left[-1]) + 1)
        offsets = offsets_of(np.bincount(left - lefts.start))
        return Batch(lefts, offsets, right, support=support.take(order)).where(right != ABSENT)

    @functools.cached_property
    def _keys(self) -> Int64s:
        return child_keys(self.level.prefix, self.level.step)

    def numbering(self) -> Int64s:
        """Merged pairs are numbered in order, from 1: that of (left, right) is `numbering[left] + right`."""
        return self._offsets[:-1] - self._first + 1
