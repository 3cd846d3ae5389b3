"""The prune phase: dropping the candidates that have a subsequence that is not frequent.

Under max_gap only the contiguous subsequences count: those that lack an item of the first element, of the
last, or of an element of two or more. Dropping a whole element from the middle could widen a gap.
"""

import numpy as np

from gspx._util.arrays import Int32s, Int64s, Ints, offsets_of
from gspx._util.system import MB
from gspx.model.steps import item_of, joins, n_steps, step_of
from gspx.model.trie import ABSENT
from gspx.options.memory import Memory
from gspx.search.gsp.join import Join
from gspx.search.gsp.level import NOT_CONTIGUOUS, Batch
from gspx.search.gsp.lookups import binary_lookup, table_lookup

_FAR_BELOW = -(2**60)  # a part of a key that keeps the sum negative: the subsequence is not contiguous
_MANY = 8  # candidates for each left pattern, of which most will be pruned
_TABLE = "a lookup table"


class Prune:
    """Finds each subsequence of a candidate from its prefix and suffix, by its number among the merged pairs.

    A join numbers the pairs that it merges: that of the left one, from `_numbering`, plus the right one. A
    subsequence was itself merged a level earlier, so it is frequent if its number is among `_keys`.

    In the paper's example (1 2)(3)(5) goes, as its contiguous subsequence (1)(3)(5) is not frequent:

    >>> from gspx.search.gsp.example import PAIRS, TRIPLES, spell
    >>> prune, join = Prune(contiguous=True, memory=Memory(None)), Join(TRIPLES, len(PAIRS.step))
    >>> prune.begin_level(Join(PAIRS, 5), baskets=True)
    >>> prune.begin_level(join, baskets=True)
    >>> spell(prune(join.merge(slice(0, 6))))
    ['(1 2)(3 4)']
    """

    def __init__(self, contiguous: bool, memory: Memory) -> None:
        self._contiguous, self._memory = contiguous, memory
        self._keys: Int64s = np.zeros(0, np.int64)
        self._merged: tuple[Int64s, int] | None = None  # the numbering of the last join, and its size

    def begin_level(self, join: Join, baskets: bool) -> None:
        """Call it with the join of each level in turn, from the pairs on."""
        self._level = level = join.level
        # Without baskets, only the prefix and the suffix are contiguous, and they were merged.
        self._has_work, self._baskets = baskets or not self._contiguous, baskets
        self._of_pairs = self._merged is None
        if not self._has_work:
            return
        keys: Ints
        if self._merged is None:
            self._numbering, self._size, keys = self._number_pairs(join)
        else:
            (self._numbering, self._size), keys = self._merged, level.suffix
        self._keys = self._numbering.take(level.prefix) + keys
        self._merged = join.numbering(), join.n_merged
        self.drop_table()
        if 4 * self._size <= self._memory.room(min(64 * MB, 256 * join.n_merged + 4096), 1 / 8):
            self._memory.hold(_TABLE, 4 * self._size)
            self._find = table_lookup(self._keys, self._size)

    def drop_table(self) -> bool:
        """Search for subsequences from now on. Says whether that freed anything."""
        self._find = binary_lookup(self._keys)
        return self._memory.release(_TABLE)

    def _number_pairs(self, join: Join) -> tuple[Int64s, int, Int64s]:
        """Pairs were never merged: number them by first item and step, of those that occur."""
        step = join.level.step
        columns = np.zeros(n_steps(len(join.children)), np.int64)
        columns[step] = 1
        width = int(columns.sum()) + 1
        columns *= columns.cumsum()
        keys = columns.take(step)
        # Less its middle item, a candidate's last item joins the first only if all three were together.
        apart = columns.take(step_of(item_of(step)))
        if self._contiguous:
            apart = np.where(joins(step), apart, _FAR_BELOW)
        self._pair_columns = np.concatenate([apart, keys])
        starts = offsets_of(join.children > 0)
        return starts[:-1] * width + 1, width * int(starts[-1]), keys

    def __call__(self, batch: Batch) -> Batch:
        if not self._has_work:
            return batch
        subs = self._level.subs
        # Less its item j, a candidate has the prefix subs[j, left] and the suffix subs[j - 1, right].
        prefixes = self._numbering.take(subs[1:, batch.lefts])
        if self._contiguous:
            prefixes[subs[1:, batch.lefts] == NOT_CONTIGUOUS] = _FAR_BELOW
        if len(prefixes) > 2 and len(batch.right) > _MANY * batch.n_lefts:
            # Dropping the item before the last prunes the most, so it goes first and alone.
            batch = batch.where(
                self._find(batch.spread(prefixes[-1]) + self._suffixes(subs[-2], batch)) != ABSENT
            )
        keys = batch.spread(prefixes)
        keys += self._suffixes_of_triples(batch) if self._of_pairs else self._suffixes(subs[:-1], batch)
        inner = self._find(keys)
        return batch._replace(inner=inner).where(
            (inner[0] if len(inner) == 1 else inner.min(axis=0)) != ABSENT
        )

    def _suffixes(self, subs: Int32s, batch: Batch) -> Ints:
        suffixes = subs.take(batch.right, axis=-1, mode="wrap")
        if self._contiguous:
            return np.where(suffixes == NOT_CONTIGUOUS, np.int64(_FAR_BELOW), suffixes)
        return suffixes

    def _suffixes_of_triples(self, batch: Batch) -> Int64s:
        places, step = batch.right, self._level.step
        if self._baskets:
            places = places + batch.spread(joins(step[batch.lefts]) * len(step))
        return self._pair_columns.take(places)
