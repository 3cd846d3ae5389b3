"""Which patterns pass `min_items`, `min_elements`, `include`, `starts_with` and `ends_with`."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from gspx._util.arrays import Flags, Ints
from gspx.model.steps import item_of, joins
from gspx.model.trie import Trie
from gspx.options.query import Query


class _Traits(NamedTuple):
    """Of each pattern in a level."""

    holds: Flags  # a row for each item of `include`
    n_elements: Ints
    starts: Flags
    ends: Flags

    def has_items(self) -> Flags:
        flags: Flags = self.holds.all(axis=0) & self.starts & self.ends
        return flags


class Filters:
    """Works each level out from the one before."""

    def __init__(self, query: Query, labels: Sequence[Hashable]) -> None:
        self._min_items, self._min_elements = query.min_items or 1, query.min_elements or 1
        self._by_size_alone = not query.filter_items and self._min_elements == 1
        self._size, self._n_asked = 0, len(query.include) + bool(query.starts_with) + bool(query.ends_with)
        if self._by_size_alone:
            return
        self._is_start, self._is_end = flags_of(query.starts_with, labels), flags_of(query.ends_with, labels)
        self._needed = np.array([flags_of(frozenset([item]), labels) for item in query.include], bool)
        self._needed = self._needed.reshape(len(query.include), len(labels))
        no = np.zeros(1, bool)
        self._traits = _Traits(np.zeros((len(query.include), 1), bool), np.zeros(1, np.int32), no, no)

    def passes(self, prefix: Ints, step: Ints) -> Flags:
        """For patterns of the next size, each a step added to a pattern of the latest level."""
        long_enough = self._size + 1 >= self._min_items
        if self._by_size_alone or not long_enough:
            return np.full(len(step), long_enough)
        traits = self._extended(prefix, step)
        passes: Flags = traits.has_items() & (traits.n_elements >= self._min_elements)
        return passes

    def needed_for_longer(self, contiguous: bool) -> Flags | None:
        """Patterns of the latest level, one of which is in any longer one that passes; None if any may be.

        The longer one can lose an item that no filter asks for; under `max_gap`, only at one of its ends.
        """
        if not 0 < self._n_asked <= (1 if contiguous else self._size):
            return None
        return self._traits.has_items()

    def advance(self, prefix: Ints, step: Ints) -> Flags:
        """As `passes`, for a whole level, which becomes the latest."""
        passes = self.passes(prefix, step)
        self._size += 1
        if not self._by_size_alone:
            self._traits = self._extended(prefix, step)
        return passes

    def of_trie(self, trie: Trie) -> Flags:
        """A flag for each node."""
        if self._by_size_alone:
            return np.arange(len(trie)) >= trie.starts[min(self._min_items - 1, trie.depth)]
        levels = zip([-1, *trie.starts], trie.levels(), strict=False)
        flags = [self.advance(trie.prefix[level] - start, trie.step[level]) for start, level in levels]
        return np.concatenate([np.zeros(0, bool), *flags])

    def _extended(self, prefix: Ints, step: Ints) -> _Traits:
        before, item, joined = self._traits, item_of(step), joins(step)
        n_elements = before.n_elements.take(prefix) + ~joined
        return _Traits(
            before.holds.take(prefix, axis=1) | self._needed.take(item, axis=1),
            n_elements,
            before.starts.take(prefix) | ((n_elements == 1) & self._is_start.take(item)),
            (before.ends.take(prefix) & joined) | self._is_end.take(item),
        )


def flags_of(items: frozenset[Hashable], labels: Sequence[Hashable]) -> Flags:
    """Whether each label is one of the items. A filter that names none takes all."""
    return np.array([label in items for label in labels], bool) if items else np.ones(len(labels), bool)
