"""One level's frequent patterns, and the candidates that are made from them, as whole arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gspx._util.arrays import Flags, Int32s, Int64s, Ints, offsets_of

NOT_CONTIGUOUS = -1  # in `Level.subs`; above ABSENT, so that one comparison tells what to prune


class Level(NamedTuple):
    """The frequent patterns of one size k, in the trie's order."""

    step: Int32s
    support: Int32s
    # subs[j] is each pattern less its item j, as an index into the level before: so subs[0] is its
    # suffix and subs[-1] its prefix. Where no other sub-pattern can be contiguous, it has just those rows.
    subs: Int32s

    @classmethod
    def joined(cls, parts: Sequence["Level"]) -> "Level":
        if len(parts) == 1:
            return parts[0]
        return cls(*(np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True)))

    @property
    def prefix(self) -> Int32s:
        return self.subs[-1]  # type: ignore[no-any-return]

    @property
    def suffix(self) -> Int32s:
        return self.subs[0]  # type: ignore[no-any-return]

    def empty(self) -> "Level":
        return Level(*(array[..., :0] for array in self))

    def where(self, flags: Flags) -> "Level":
        return Level(*(array.compress(flags, axis=-1) for array in self))


class Batch(NamedTuple):
    """Candidates as pairs of a level's patterns: a left one, plus the last step of a right one."""

    lefts: slice
    rows: Int64s  # rising: each candidate's left one, from the first of `lefts`
    right: Int64s
    # The sub-patterns between the first and the last, as in `Level.subs`. Most candidates are dropped
    # later, so these stay where they were found, and `columns` says which are whose.
    inner: Ints | None = None
    columns: Int64s | None = None
    support: Int32s | None = None  # once they are counted

    @property
    def left(self) -> Int64s:
        return self.rows + int(self.lefts.start)

    @property
    def n_lefts(self) -> int:
        return int(self.lefts.stop - self.lefts.start)

    def offsets(self) -> Int64s:
        """They cut the candidates by left pattern."""
        return offsets_of(np.bincount(self.rows, minlength=self.n_lefts))

    def spread(self, values: Ints) -> Ints:
        """From a column for each left pattern to one for each candidate."""
        return values.take(self.rows, axis=-1, mode="wrap")

    def where(self, flags: Flags) -> "Batch":
        kept = flags.nonzero()[0]
        if len(kept) == len(flags):
            return self
        columns = None if self.inner is None else kept if self.columns is None else self.columns.take(kept)
        support = None if self.support is None else self.support.take(kept)
        return Batch(self.lefts, self.rows.take(kept), self.right.take(kept), self.inner, columns, support)

    def as_level(self, merged_from: Level) -> Level:
        assert self.support is not None
        subs = np.empty((2 if self.inner is None else 2 + len(self.inner), len(self.right)), np.int32)
        subs[0], subs[-1] = self.right, self.left
        if self.inner is not None and self.columns is not None:
            self.inner.take(self.columns, axis=1, out=subs[1:-1], mode="wrap")
        elif self.inner is not None:
            subs[1:-1] = self.inner
        return Level(merged_from.step.take(self.right), self.support, subs)
