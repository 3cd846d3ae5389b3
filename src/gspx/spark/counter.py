"""The counter that sends candidates to the executors and adds their counts up."""

import functools
from collections.abc import Hashable, Iterator
from contextlib import ExitStack
from typing import Any

import numpy as np

from gspx._util.arrays import Int32s, Ints
from gspx._util.system import MB
from gspx.counting.interface import Candidates, Counter, candidate_rows
from gspx.model.events import MAX_ITEMS, check_size
from gspx.model.steps import joins
from gspx.model.trie import ABSENT, Trie
from gspx.options.budget import Budget
from gspx.spark.lookahead import nodes_of, with_guesses
from gspx.spark.shards import Shards
from gspx.spark.tasks import Census, Executor, pair_blocks

# What a round costs before anything is counted, in matches that could be looked at in that time.
_WORK_PER_ROUND = 1 << 24
_WORK_PER_EVENT = 8
_SLOWNESS = {"auto": 1, "hashtree": 16, "python": 4096}


def with_census(shards: Shards, executor: Executor, budget: Budget, held: ExitStack) -> tuple[Shards, Census]:
    """The shards, cached, and what they hold."""
    shards, totals = shards.cached(executor.census, budget, held)
    census: Census = totals.get(0, Census())
    check_size(census.n_sequences, "sequences")
    check_size(len(census.supports), "distinct items", MAX_ITEMS)
    check_size(max(census.supports.values(), default=0), "occurrences of one item")
    return shards, census


class SparkCounter(Counter):
    """Each call is at most one round. It takes one caller at a time: give the level loop one thread."""

    batch_bytes = 1024 * MB

    def __init__(
        self, shards: Shards, census: Census, executor: Executor, budget: Budget, max_items: int | None
    ) -> None:
        self._shards, self._executor, self.budget, self._max_items = shards, executor, budget, max_items
        self.labels, self.measure = list(census.supports), census.measure(executor.constraints)
        self._supports = np.fromiter(census.supports.values(), np.int32, len(self.labels))
        self._spare_work = (_WORK_PER_ROUND + _WORK_PER_EVENT * census.n_events) // _SLOWNESS[
            executor.backend
        ]

    def item_supports(self) -> Int32s:
        return self._supports

    def use_items(self, items: Ints) -> None:
        self._used: list[Hashable] = [self.labels[item] if item >= 0 else None for item in items.tolist()]
        self._pairs: Int32s | None = None
        self._counted = Trie()  # what the last round counted, if it looked ahead

    def count_pairs(self, worker: int, trie: Trie, firsts: slice, threshold: int) -> Iterator[Int32s]:
        if self._pairs is None:
            self._pairs = self._frequent_pairs(trie, threshold)
            # If no two items are frequent together, no longer pattern has an element of two.
            self.baskets = bool(joins(self._pairs[:, 1]).any())
        yield self._pairs[slice(*self._pairs[:, 0].searchsorted([firsts.start, firsts.stop]))]

    def _frequent_pairs(self, trie: Trie, threshold: int) -> Int32s:
        """All in one round: the shards list only the pairs that they hold."""
        totals = self._shards.total(
            functools.partial(self._executor.pairs, trie, self._used),
            self.budget,
            size=16 * len(trie) ** 2,
            finish=functools.partial(_frequent_cells, threshold),
        )
        for block, firsts in enumerate(pair_blocks(len(trie))):
            totals[block][:, 0] += firsts.start
        return np.concatenate([totals[block] for block in sorted(totals)])

    def count(self, worker: int, trie: Trie, candidates: Candidates, threshold: int) -> Int32s:
        if not len(candidates.steps):
            return candidates.steps
        counted = self._counted
        if counted.depth > trie.depth:
            nodes = nodes_of(counted, candidate_rows(trie, candidates))
            if ABSENT not in nodes:
                return counted.support.take(nodes)
        counted = with_guesses(trie, candidates, self._spare_work, self._max_items)
        start = counted.starts[trie.depth]
        totals = self._shards.total(
            functools.partial(self._executor.levels, counted, trie.depth, self._used),
            self.budget,
            size=4 * (len(counted) - start),
        )
        counted.support[start:] = np.concatenate([totals[block] for block in sorted(totals)])
        self._counted = counted if counted.depth > trie.depth + 1 else Trie()
        return counted.support[start : start + len(candidates.steps)]


def _frequent_cells(threshold: int, table: Any) -> Int32s:
    cells = table.tocoo()
    rows: Int32s = np.column_stack([cells.row, cells.col, cells.data])[cells.data >= threshold]
    return rows.astype(np.int32)
