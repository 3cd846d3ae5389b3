"""What an executor does with one shard in one round."""

import collections
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from gspx._util.arrays import Int32s, Int64s, balanced_slices, lengths_of
from gspx.counting.backends import counter_for
from gspx.counting.extended import extended_sequences
from gspx.counting.interface import Candidates, LocalCounter
from gspx.counting.matcher import Matcher
from gspx.data.database import Database
from gspx.model.clock import Clock
from gspx.model.labels import codes_of
from gspx.model.measure import Measure, measure_of
from gspx.model.patterns import PatternSet
from gspx.model.steps import item_of, n_steps
from gspx.model.trie import Trie
from gspx.options.budget import Budget
from gspx.options.constraints import Constraints
from gspx.options.plan import Backend
from gspx.options.query import Query
from gspx.search.narrowing import narrowed

_CELLS_PER_BLOCK = 1 << 18  # counts are added up in blocks, so that many executors share that work
_NEVER = 2**31  # a threshold that no support reaches


@dataclass(frozen=True)
class Census:
    """What some shards hold."""

    n_sequences: int = 0
    n_transactions: int = 0
    n_events: int = 0
    skipped_rows: int = 0
    supports: collections.Counter[Hashable] = field(default_factory=collections.Counter)
    clock: Clock = field(default_factory=Clock)

    def measure(self, constraints: Constraints) -> Measure:
        return measure_of(constraints.counting, self.n_sequences, self.n_transactions)

    def __add__(self, other: "Census") -> "Census":
        sums = {name: value + getattr(other, name) for name, value in vars(self).items() if name != "clock"}
        return Census(**sums, clock=self.clock if self.n_events else other.clock)


class Executor(NamedTuple):
    """The settings of a task. Shards number their labels as they like, so a task is told the labels."""

    constraints: Constraints
    backend: Backend = "auto"
    n_jobs: int = 1
    memory_limit: int | str | None = None

    def budget(self) -> Budget:
        return Budget(self.n_jobs, memory_limit=self.memory_limit)

    def prepared(self, query: Query, db: Database) -> Iterator[Database]:
        budget = self.budget()
        yield narrowed(extended_sequences(db, self.constraints, budget), self.constraints, query, budget)

    def census(self, db: Database) -> Iterator[tuple[int, Census]]:
        supports = zip(db.labels, self._counter(db).item_supports().tolist(), strict=True)
        sizes = len(db), len(db.transaction_offsets) - 1, len(db.items)
        yield 0, Census(*sizes, db.skipped_rows, collections.Counter(dict(supports)), db.clock)

    def pairs(self, trie: Trie, labels: Sequence[Hashable], db: Database) -> Iterator[tuple[int, Any]]:
        """Blocks of a sparse table of supports, with a row for each item and a column for each step."""
        counter, n = self._counter(db), len(trie)
        counter.use_items(codes_of(db.labels, labels))
        counter.begin_level(trie)

        def block(worker: int, firsts: slice) -> Any:
            first, step, support = np.concatenate(list(counter.count_pairs(worker, trie, firsts, 1))).T
            return csr_array(
                (support, (first - firsts.start, step)), shape=(firsts.stop - firsts.start, n_steps(n))
            )

        yield from enumerate(counter.budget.map(block, pair_blocks(n)))

    def levels(
        self, trie: Trie, known: int, labels: Sequence[Hashable], db: Database
    ) -> Iterator[tuple[int, Int32s]]:
        """Blocks of the supports of the trie's patterns of more than `known` items."""
        counter = self._counter(db)
        used = np.bincount(item_of(trie.step), minlength=len(labels)) > 0
        counter.use_items(np.where(used, codes_of(db.labels, labels), -1))
        shorter, counted = Trie(), []
        for size, level in enumerate(trie.levels(), 1):
            if size > known:
                # Matches are carried to the next level, if there is one.
                threshold = 1 if size < trie.depth else _NEVER
                counted += _extensions(counter, shorter, trie.prefix[level], trie.step[level], threshold)
            shorter.append(trie.prefix[level], trie.step[level], trie.support[level])
        supports = np.concatenate(counted)
        yield from enumerate(np.split(supports, range(_CELLS_PER_BLOCK, len(supports), _CELLS_PER_BLOCK)))

    def supports(self, patterns: PatternSet, db: Database) -> Iterator[tuple[int, Int64s]]:
        """In a shard as it was encoded."""
        yield 0, Matcher(db, patterns, self.constraints, Budget(self.n_jobs), self.backend).supports()

    def _counter(self, db: Database) -> LocalCounter:
        counter = counter_for(db, self.constraints, self.budget(), self.backend)
        counter.is_shard = True
        return counter


def pair_blocks(n_items: int) -> list[slice]:
    """The first items of each block of pairs."""
    return balanced_slices(np.full(n_items, n_steps(n_items)), 4, 1 << 12, 16 * _CELLS_PER_BLOCK)


def _extensions(
    counter: LocalCounter, trie: Trie, prefix: Int32s, step: Int32s, threshold: int
) -> list[Int32s]:
    """The supports, in parts, of the patterns that add `step` to `prefix`, a node of the last level."""
    counter.begin_level(trie)
    parents, starts = np.unique(prefix.astype(np.int64), return_index=True)
    offsets = np.append(starts, len(step))

    def count(worker: int, part: slice) -> Int32s:
        cuts = offsets[part.start : part.stop + 1]
        candidates = Candidates(parents[part], cuts - cuts[0], step[cuts[0] : cuts[-1]])
        return counter.count(worker, trie, candidates, threshold)

    supports = np.full(
        len(parents), counter.measure.total // 8, np.int32
    )  # a guess: only the driver knows them
    return counter.budget.map(count, counter.batches(lengths_of(offsets), supports, 0))
