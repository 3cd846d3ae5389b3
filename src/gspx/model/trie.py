"""Patterns as arrays: each is a shorter one, its prefix, plus one step."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np

from gspx._util.arrays import Flags, Int32s, Int64s, Ints, lengths_of, offsets_of
from gspx.model.steps import item_of, joins

ABSENT = -2  # no such node; -1 is the empty pattern


class Trie:
    """Nodes are numbered by size, then by prefix, then by step.

    A node's support is right only where the trie's maker says so.
    """

    def __init__(self) -> None:
        self.starts = [0]  # the first node of each size, and the number of nodes
        self._columns = np.empty((3, 0), np.int32)

    @classmethod
    def from_steps(cls, steps: Ints, offsets: Ints) -> tuple[Self, Int64s]:
        """The trie of some patterns, with supports of 0, and the node of each."""
        trie = cls()
        nodes = np.full(len(offsets) - 1, -1)
        for rows, step in _columns(steps, offsets):
            keys, places = np.unique(child_keys(nodes[rows], step), return_inverse=True)
            nodes[rows] = len(trie) + places
            trie.append(keys >> 32, keys & 0xFFFFFFFF, np.zeros_like(keys))
        return trie, nodes

    @classmethod
    def from_preorder(cls, sizes: Ints, steps: Ints, supports: Ints) -> tuple[Self, Int64s]:
        """From a depth-first walk that takes children by rising step. Also gives each node's place in it."""
        trie, n = cls(), len(sizes)
        rows = np.argsort(sizes.astype(np.min_scalar_type(sizes.max(initial=0))), kind="stable")
        # A pattern's prefix is the last one before it that is one item shorter.
        keys = sizes.take(rows) * np.int64(n) + rows
        trie._columns = np.stack(
            [keys.searchsorted(keys - n) - 1, steps.take(rows), supports.take(rows)], dtype=np.int32
        )
        trie.starts = offsets_of(np.bincount(sizes)[1:]).tolist()
        return trie, rows

    def append(self, prefix: Ints, step: Ints, support: Ints) -> None:
        """Add the patterns of the next size."""
        start, stop = len(self), len(self) + len(step)
        if stop > self._columns.shape[1]:
            grown = np.empty((3, max(stop + stop // 2, min(8 * stop, 1 << 18))), np.int32)
            grown[:, :start] = self._columns[:, :start]
            self._columns = grown
        for column, values in zip(self._columns, (prefix, step, support), strict=True):
            column[start:stop] = values
        self.starts.append(stop)

    def __len__(self) -> int:
        return self.starts[-1]

    def __getstate__(self) -> dict[str, Any]:
        return {"starts": self.starts, "_columns": self._columns[:, : len(self)].copy()}

    @property
    def depth(self) -> int:
        return len(self.starts) - 1

    @property
    def prefix(self) -> Int32s:
        return self._columns[0, : len(self)]

    @property
    def step(self) -> Int32s:
        return self._columns[1, : len(self)]

    @property
    def support(self) -> Int32s:
        return self._columns[2, : len(self)]

    def levels(self) -> Iterator[slice]:
        return itertools.starmap(slice, itertools.pairwise(self.starts))

    def sizes(self, nodes: Ints) -> Int64s:
        if len(nodes) < len(self) // 8:
            return np.searchsorted(self.starts, nodes, "right")
        return np.arange(1, self.depth + 1).repeat(np.diff(self.starts)).take(nodes)

    def steps_of(self, nodes: Ints) -> tuple[Int32s, Int64s]:
        """The steps of some patterns, end to end, and where each pattern starts."""
        offsets = offsets_of(self.sizes(nodes))
        steps = np.empty(offsets[-1], np.int32)
        places = offsets[1:]
        while len(nodes):
            places = places - 1
            steps[places] = self.step.take(nodes)
            nodes = self.prefix.take(nodes)
            if nodes.min() < 0:
                nodes, places = nodes[nodes >= 0], places[nodes >= 0]
        return steps, offsets

    def find(self, steps: Ints, offsets: Ints) -> Int64s:
        """The node of each pattern, or ABSENT."""
        nodes = np.full(len(offsets) - 1, -1)
        child = self.child_finder()
        for rows, step in _columns(steps, offsets):
            nodes[rows] = child(nodes[rows], step)
        return nodes

    def child_finder(self) -> Callable[[Any, Any], Int64s]:
        """A function from nodes and steps to the nodes that extend them so, or ABSENT."""
        keys = child_keys(self.prefix, self.step)
        return lambda prefix, step: positions_in(keys, child_keys(prefix, step))

    def with_prefixes(self, nodes: Ints) -> Flags:
        """A flag for each node: whether it is one of `nodes` or a prefix of one."""
        flags = np.zeros(len(self) + 1, bool)
        flags[nodes] = True
        for level in reversed(list(self.levels())):
            flags[self.prefix[level][flags[level]]] = True
        return flags[:-1]

    def restricted(self, nodes: Ints) -> tuple[Self, Int64s]:
        """A trie of just these patterns and their prefixes, and their nodes in it."""
        kept = self.with_prefixes(nodes)
        numbers = np.append(kept.cumsum() - 1, -1)
        trie = type(self)()
        for level in self.levels():
            if (flags := kept[level]).any():
                trie.append(
                    numbers[self.prefix[level][flags]], self.step[level][flags], self.support[level][flags]
                )
        return trie, numbers[nodes]

    def splits(self) -> tuple[Int64s, Int64s]:
        """For each node, the node of all its elements but the last (or -1), and that of the last alone."""
        front, back = self.prefix.astype(np.int64), np.empty(len(self), np.int64)
        child, step_items = self.child_finder(), item_of(self.step)
        items = np.full(int(step_items.max(initial=0)) + 1, ABSENT)
        singles = step_items[: self.starts[min(1, self.depth)]]
        items[singles] = np.arange(len(singles))
        items.take(step_items, out=back)
        for level in self.levels():
            joined = level.start + joins(self.step[level]).nonzero()[0]
            prefix = self.prefix[joined]
            front[joined] = front[prefix]
            back[joined] = child(back[prefix], self.step[joined])
        return front, back


def positions_in(keys: Int64s, wanted: Ints) -> Int64s:
    """Where each of `wanted` is in the sorted `keys`, or ABSENT."""
    if not len(keys):
        return np.full(wanted.shape, ABSENT)
    places = keys.searchsorted(wanted)
    return np.where(keys.take(places, mode="clip") == wanted, places, ABSENT)


def child_keys(prefix: Ints, step: Ints) -> Int64s:
    """They rise with a level's nodes."""
    keys: Int64s = np.left_shift(prefix, 32, dtype=np.int64)
    keys += step
    return keys


def _columns(steps: Ints, offsets: Ints) -> Iterator[tuple[Int64s, Ints]]:
    """For each size, the patterns that reach it and their steps there."""
    sizes = lengths_of(offsets)
    rows = np.arange(len(sizes))
    for column in range(int(sizes.max(initial=0))):
        rows = rows[sizes[rows] > column]
        yield rows, steps[offsets[rows] + column]
