"""The interface between the searches and whatever counts."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gspx._util.arrays import Int32s, Int64s, Ints, balanced_slices, blocks, lengths_of, offsets_of
from gspx._util.system import MB
from gspx.data.database import Database
from gspx.model.measure import Measure
from gspx.model.steps import item_of, n_steps, opens
from gspx.model.trie import Trie
from gspx.options.budget import Budget
from gspx.options.constraints import TimeLimits

# Sets of steps that a counter counts in one go: a bit for each, with those that join an element this far up.
Groups: TypeAlias = NDArray[np.uint16]
JOINING, ALL_GROUPS = 8, 0xFFFF

BATCHES = "the candidates"
_BYTES_PER_CELL = 64  # of the arrays that merge and prune one candidate, for every two of its subsequences


class Candidates(NamedTuple):
    """Extensions of the nodes of a trie: those of parent i are steps[offsets[i]:offsets[i + 1]]."""

    parents: Int64s
    offsets: Int64s
    steps: Int32s


class Holders(NamedTuple):
    """The sequences that hold each of some patterns, end to end."""

    offsets: Int64s
    sequences: Int32s
    counts: Int32s  # what each adds to the support


class Counter(ABC):
    """Counts the candidates of one level after another. Calls with different `worker`s may overlap.

    The batches that it plans here suit a counter whose every call is a pass over the data.
    """

    labels: Sequence[Hashable]
    measure: Measure
    budget: Budget
    baskets = True  # whether an element of several items can occur; known once the pairs are counted
    threshold = 0  # the search's, if it is set before `use_items`: a hint for the layout of the data
    is_shard = False  # whether its counts are added to those of other data, so that even low ones matter
    batch_bytes = 32 * MB  # what each thread may spend on its candidates, if there is room

    @abstractmethod
    def item_supports(self) -> Int32s:
        """The support of each of `labels`."""

    @abstractmethod
    def use_items(self, items: Ints) -> None:
        """From now on, item i of a trie is `labels[items[i]]`. An item of -1 occurs nowhere."""

    def begin_level(self, trie: Trie) -> None:  # noqa: B027
        """The extensions of the trie's longest patterns are about to be counted."""

    def use_subsequences(self, trie: Trie, subs: Int32s, children: Int64s) -> None:  # noqa: B027
        """From now on, each level's candidates are pruned by its `subs`, which are as in `Level`.

        `children` cuts the level by prefix.
        """

    def batches(self, fan: Int64s, supports: Int32s, n_subsequences: int) -> list[slice]:
        """Cut a level into batches. Each pattern has its support, and `fan` candidates before pruning."""
        return balanced_slices(fan, self.budget.n_jobs, 1 << 10, self._most_candidates(n_subsequences))

    @abstractmethod
    def count(self, worker: int, trie: Trie, candidates: Candidates, threshold: int) -> Int32s:
        """The support of each candidate. Those below `threshold` will not be extended.

        Unless it `is_shard`, it may give any lower number for them.
        """

    def looks_ahead(self, fan: Int64s, supports: Int32s) -> bool:
        """Whether `frequent_extensions` is faster for a level than listing its candidates."""
        return False

    def step_groups(self) -> Groups:
        """After `begin_level`, the bit of each step's group. Only if it `looks_ahead`."""
        raise NotImplementedError

    def frequent_extensions(
        self, worker: int, trie: Trie, parents: Int64s, groups: Groups, threshold: int
    ) -> Iterator[Int32s]:
        """Rows of (parent, step, support), in the order of the parents. Only if it `looks_ahead`.

        It may leave out the steps that are in none of a parent's `groups`.
        """
        raise NotImplementedError

    def extension_batches(self, trie: Trie, n_subsequences: int) -> list[slice]:
        """Cut the last level into batches, for `count_pairs` or `frequent_extensions`."""
        return Counter.batches(self, np.full(len(trie), n_steps(len(trie))), trie.support, 2)

    def count_pairs(self, worker: int, trie: Trie, firsts: slice, threshold: int) -> Iterator[Int32s]:
        """The frequent pairs that start with these items, as rows of (item, step, support).

        Parts come in the order of their first items; the rows of a part in any order.
        """
        steps = np.arange(n_steps(len(trie)), dtype=np.int32)
        for part in blocks(firsts.start, firsts.stop, max(1, (1 << 18) // len(steps))):
            items = np.arange(part.start, part.stop)
            rows, columns = (opens(steps) | (item_of(steps) > items[:, None]) & self.baskets).nonzero()
            candidates = Candidates(items, rows.searchsorted(np.arange(len(items) + 1)), steps[columns])
            supports = self.count(worker, trie, candidates, threshold)
            yield np.column_stack([items[rows], columns, supports])[supports >= threshold].astype(np.int32)

    def shrink(self) -> bool:
        """Give up some of the memory that only adds speed. Says whether there was any."""
        self.batch_bytes //= 4
        return self.budget.memory.release(BATCHES) and self.batch_bytes > 0

    def release(self) -> None:
        """Free all that was built since `use_items`."""
        self.budget.memory.release(BATCHES)

    def _most_candidates(self, n_subsequences: int) -> int:
        """In one batch. Their memory is held until the next level."""
        memory, n_jobs = self.budget.memory, self.budget.n_jobs
        memory.release(BATCHES)
        _keep_freed_memory(memory.room(30 * MB, 1 / 4) // MB)
        memory.hold(BATCHES, room := memory.room(self.batch_bytes * n_jobs, 1 / 4))
        return max(room // n_jobs // (_BYTES_PER_CELL * (n_subsequences // 2 + 1)), 256)


@functools.cache
def _keep_freed_memory(megabytes: int) -> None:
    """Until a larger array is freed, glibc returns each batch's to the system, to fault them in again.

    The second one comes from the heap, for which NumPy then asks for huge pages.
    """
    for _ in range(2):
        np.empty(megabytes * MB, np.uint8)


class LocalCounter(Counter):
    """A counter over one Database, which can also say where any patterns are."""

    takes_weights = False  # whether it can count one sequence for several
    _weights: Int32s | None = None

    def __init__(self, db: Database, limits: TimeLimits, budget: Budget, measure: Measure) -> None:
        self.db, self.limits, self.budget = db, limits, budget
        self.labels, self.measure = db.labels, measure

    def use_weights(self, weights: Int32s) -> None:
        """How many each sequence stands for, if it `takes_weights`. It then gives only supports."""
        self._weights = weights

    def supports(self, trie: Trie, nodes: Int64s) -> Int32s:
        """The supports of any nodes, given in rising order."""
        holders = self.holders(trie, nodes)
        return np.diff(offsets_of(holders.counts).take(holders.offsets)).astype(np.int32)

    @abstractmethod
    def holders(self, trie: Trie, nodes: Int64s) -> Holders:
        """Of any nodes, given in rising order."""

    @abstractmethod
    def earliest(
        self, trie: Trie, nodes: Int64s, patterns: Int64s, offsets: Int64s, counts: Int32s
    ) -> Int32s:
        """The first and last transaction of each element in some matches, a row for each element.

        Sequence s is known to hold `nodes[patterns[offsets[s]:offsets[s + 1]]]`, each as often as `counts`
        says. Each match is the earliest that starts after the one before it.
        """


def candidate_rows(trie: Trie, candidates: Candidates) -> Int32s:
    """Each candidate as a row of steps."""
    prefixes = trie.steps_of(candidates.parents)[0].reshape(len(candidates.parents), -1)
    return np.column_stack([prefixes.repeat(lengths_of(candidates.offsets), axis=0), candidates.steps])
