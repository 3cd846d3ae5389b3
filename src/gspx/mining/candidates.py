"""Candidate generation: merging and pruning, on whole arrays of patterns."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from gspx.arrays import Int32s, Int64s, Ints, offsets_of, ranges
from gspx.trie import ABSENT, positions_in

NOT_CONTIGUOUS = -1  # in `Level.subs`; above ABSENT, so that one comparison tells what to prune
_FAR_BELOW = -(2**60)

Lookup: TypeAlias = Callable[[Int64s], Ints]


class Level(NamedTuple):
    """The frequent patterns of one size k, in the trie's order."""

    step: Int32s
    support: Int32s
    # subs[j] is each pattern less its item j, as an index into the level before: so subs[0] is its
    # suffix and subs[-1] its prefix. Where no other sub-pattern can be contiguous, it has just those rows.
    subs: Int32s

    @property
    def prefix(self) -> Int32s:
        return self.subs[-1]  # type: ignore[no-any-return]

    @property
    def suffix(self) -> Int32s:
        return self.subs[0]  # type: ignore[no-any-return]


class Generator:
    """Makes the candidates of size k + 1 from a level of size k >= 2.

    A candidate is a pair (left, right) of patterns of the level: `left` plus the last step of `right`.
    Candidates are numbered in that order, from 1, so the one for a pair is `base[left] + right`. That number
    finds a pattern of the next level from its prefix and suffix, with no search.
    """

    def __init__(
        self,
        level: Level,
        n_shorter: int,
        before: "Generator | None",
        contiguous: bool,
        baskets: bool,
        room: int,
    ) -> None:
        self.level, self._contiguous = level, contiguous
        # Sorted by prefix, the patterns that start with a given suffix are one range.
        children = np.bincount(level.prefix, minlength=n_shorter)
        self._first = offsets_of(children).take(level.suffix)
        self.fan: Int64s = children.take(level.suffix)
        offsets = offsets_of(self.fan)
        self._base, self.n_merged = offsets[:-1] - self._first + 1, int(offsets[-1])

        self._prunes = baskets or not contiguous
        self._of_pairs = before is None
        if not self._prunes or not self.n_merged:
            return
        if before is None:
            # Pairs were never listed: number them by first item and step, of those that occur.
            columns = np.zeros(2 * n_shorter, np.int64)
            columns[level.step] = 1
            self._columns: Int64s = columns.cumsum() * columns
            width = int(columns.sum()) + 1
            self._shorter_base = offsets_of(children > 0)[:-1] * width + 1
            self._has_joins = bool(columns[1::2].any())
            keys, size = self._columns.take(level.step), width * int(np.count_nonzero(children))
        else:
            self._shorter_base, keys, size = before._base, level.suffix, before.n_merged
        keys = self._shorter_base.take(level.prefix) + keys
        self._find = _lookup(keys, size, dense=4 * size <= min(room, 256 * self.n_merged + 4096))

    def merge(self, lefts: slice) -> tuple[Int64s, Int64s]:
        """Pair each of `lefts` with every pattern that starts with it less its first item."""
        fan = self.fan[lefts]
        return np.arange(lefts.start, lefts.stop).repeat(fan), ranges(self._first[lefts], fan)

    def prune(self, lefts: slice, left: Int64s, right: Int64s) -> tuple[Int64s, Int64s, Ints]:
        """Keep the candidates whose sub-patterns are all frequent: under max_gap, the contiguous ones.

        Also gives those sub-patterns, without the first and the last: they are `right` and `left`.
        """
        if not self._prunes or not len(left):
            return left, right, np.empty((0, len(left)), np.int32)
        subs = self.level.subs
        # Less its item j, a candidate has the prefix subs[j, left] and the suffix subs[j - 1, right].
        prefixes = self._shorter_base.take(subs[1:, lefts])
        if self._contiguous:
            prefixes[subs[1:, lefts] == NOT_CONTIGUOUS] = _FAR_BELOW

        # Dropping the item before the last prunes the most, so it goes first and alone.
        keys = self._suffix_keys(left, right) if self._of_pairs else self._keys(subs[-2].take(right))
        keys += prefixes[-1].repeat(self.fan[lefts])
        siblings = self._find(keys)
        kept = (siblings != ABSENT).nonzero()[0]
        left, right = left.take(kept), right.take(kept)
        inner = np.empty((len(subs) - 1, len(kept)), np.int32)
        inner[-1] = siblings.take(kept)
        if self._of_pairs:
            return left, right, inner

        keys = prefixes[:-1].take(left - lefts.start, axis=1)
        keys += self._keys(subs[:-2].take(right, axis=1), copy=False)
        inner[:-1] = self._find(keys)
        kept = (inner.min(axis=0) != ABSENT).nonzero()[0]
        if len(kept) == len(left):
            return left, right, inner
        return left.take(kept), right.take(kept), inner.take(kept, axis=1)

    def _keys(self, suffixes: Ints, copy: bool = True) -> Ints:
        if self._contiguous:
            return np.where(suffixes == NOT_CONTIGUOUS, np.int64(_FAR_BELOW), suffixes)
        return suffixes.astype(np.int64) if copy else suffixes

    def _suffix_keys(self, left: Int64s, right: Int64s) -> Int64s:
        """The columns of candidates of three items less their middle one."""
        step = self.level.step.take(right)
        if not self._has_joins:
            return np.full(len(step), _FAR_BELOW) if self._contiguous else self._columns.take(step)
        joined = self.level.step.take(left) & 1
        keys = self._columns.take(step & (joined | ~1))  # the two stay together only if all three were
        if self._contiguous:
            keys[(step | joined) & 1 == 0] = _FAR_BELOW
        return keys


def _lookup(keys: Int64s, size: int, dense: bool) -> Lookup:
    """From a key in 1 .. `size` to its index in `keys`, or ABSENT. Negative keys are NOT_CONTIGUOUS."""
    if not dense:
        return lambda wanted: np.where(wanted < 0, NOT_CONTIGUOUS, positions_in(keys, wanted))
    table = np.full(size + 1, ABSENT, np.int32)
    table[keys] = np.arange(len(keys), dtype=np.int32)
    table[0] = NOT_CONTIGUOUS
    return lambda wanted: table.take(wanted, mode="clip")
