"""The level-wise loop."""

import functools
import math
import time
from collections.abc import Callable, Iterator
from typing import TypeAlias, TypeVar

import numpy as np

from gspx._util.arrays import Int32s
from gspx.counting.interface import Candidates, Counter
from gspx.model.levels import LevelStats
from gspx.model.steps import item_of, n_steps, step_of
from gspx.options.memory import MemoryLimitError
from gspx.options.plan import Plan
from gspx.search.findings import Findings
from gspx.search.gsp.admission import Admission
from gspx.search.gsp.join import Join
from gspx.search.gsp.level import Batch, Level
from gspx.search.gsp.masks import Masks
from gspx.search.gsp.prune import Prune
from gspx.search.gsp.selection import Selection
from gspx.search.gsp.shapes import Shapes
from gspx.search.hierarchy import Hierarchy
from gspx.search.items import FrequentItems

Result = TypeVar("Result")
Work: TypeAlias = Callable[[int, slice, Admission], list[Result]]  # of one worker, on one batch


class LevelLoop:
    """Lists the frequent patterns at one starting threshold."""

    def __init__(self, counter: Counter, items: FrequentItems, plan: Plan, threshold: int) -> None:
        self._counter, self._items, self._budget, self._threshold = counter, items, plan.budget, threshold
        taxonomy = plan.constraints.taxonomy
        hierarchy = Hierarchy(taxonomy, items.labels) if taxonomy else None
        self._max_items = plan.query.max_items
        self._shapes = Shapes(plan.query, len(items.labels), hierarchy)
        self._contiguous = plan.constraints.max_gap is not None
        self._prune = Prune(self._contiguous, plan.budget.memory)
        self.selection = Selection(plan, items.labels, hierarchy)
        self.trie = self.selection.trie
        self.stats: list[LevelStats] = []
        self.allowance = math.inf  # past this many patterns it raises `TooMany`

    def levels(self) -> Iterator[LevelStats]:
        """Run the loop, with a pause after each level."""
        started = time.perf_counter()
        level, merged, pruned = self._single_items(), self._items.n_seen, 0
        while merged:
            size = self.trie.depth + 1
            if len(level.step):
                self.selection.add(level)
            self._threshold = max(self._threshold, self.selection.threshold)
            self.stats.append(
                LevelStats(size, merged, pruned, len(level.step), time.perf_counter() - started)
            )
            yield self.stats[-1]
            if size == self._max_items or not self.selection.leads_on(level, self._threshold):
                return
            started = time.perf_counter()
            level, merged, pruned = self._pairs() if size == 1 else self._longer(level)
            self._shapes.advance(level)

    def findings(self, complete: bool) -> Findings:
        return Findings(self.selection.patterns(complete), self.stats)

    def _longer(self, level: Level) -> tuple[Level, int, int]:
        """Merge, prune, count and select: a batch at a time, on each thread."""
        counter, trie, threshold = self._counter, self.trie, self._threshold
        self._with_room(lambda: self._admission().hold(0, len(level.subs)))
        join = Join(level, trie.starts[-2] - trie.starts[-3])
        if not join.n_merged:
            return level.empty(), 0, 0
        self._prune.begin_level(join, counter.baskets)
        counter.use_subsequences(trie, level.subs, join.child_offsets)
        start = trie.starts[-2]

        def extend(worker: int, lefts: slice, admit: Admission) -> list[tuple[Level, int]]:
            batch = self._wanted(self._prune(join.merge(lefts)), level)
            parents, steps = np.arange(start + lefts.start, start + lefts.stop), level.step.take(batch.right)
            supports = counter.count(worker, trie, Candidates(parents, batch.offsets(), steps), threshold)
            frequent = batch._replace(support=supports).where(supports >= threshold)
            return [(admit(self.selection.contenders(frequent.as_level(level))), len(steps))]

        def look_ahead(masks: Masks, worker: int, lefts: slice, admit: Admission) -> list[tuple[Level, int]]:
            """Where patterns have far more candidates than matches, only the frequent ones are merged."""
            groups = masks(lefts)
            rows = groups.nonzero()[0]
            parents = start + lefts.start + rows
            found = filter(
                len, counter.frequent_extensions(worker, trie, parents, groups.take(rows), threshold)
            )
            batches = (join.merge_counted(rows[:, 0] - start, rows[:, 1], rows[:, 2]) for rows in found)
            parts = (self._wanted(self._prune(batch), level).as_level(level) for batch in batches)
            return [(admit(self.selection.contenders(part)), len(part.step)) for part in parts]

        def plan() -> tuple[Work[tuple[Level, int]], list[slice]]:
            if not counter.looks_ahead(join.fan, level.support):
                return extend, counter.batches(join.fan, level.support, len(level.subs))
            masks = Masks(join, counter.step_groups(), self._contiguous)
            return functools.partial(look_ahead, masks), counter.extension_batches(trie, len(level.subs))

        results = self._in_batches(plan)
        parts, counted = zip(*results, strict=True) if results else ([level.empty()], [0])
        return self.selection.contenders(Level.joined(parts)), join.n_merged, join.n_merged - sum(counted)

    def _wanted(self, batch: Batch, level: Level) -> Batch:
        """Less the candidates of a wrong shape, and those whose parts `top_k` has since left behind."""
        if self.selection.threshold > 1:
            support, least = level.support, self._threshold
            batch = batch.where((support.take(batch.left) >= least) & (support.take(batch.right) >= least))
        return self._shapes.allowed(batch, level)

    def _single_items(self) -> Level:
        n = len(self._items.labels)
        level = Level(step_of(np.arange(n, dtype=np.int32)), self._items.supports, np.zeros((1, n), np.int32))
        return self._admission()(level)

    def _pairs(self) -> tuple[Level, int, int]:
        """All pairs are candidates, so they are never listed: the counter reports the frequent ones."""
        counter, trie = self._counter, self.trie
        counter.threshold = self._threshold
        counter.use_items(self._items.codes)

        def as_level(pairs: Int32s) -> Level:
            first, step = pairs[:, 0], pairs[:, 1]
            rows = self._shapes.allowed_pairs(first, step).nonzero()[0]
            rows = rows[np.argsort(first[rows] * np.int64(n_steps(len(trie))) + step[rows])]
            first, step, support = pairs.take(rows, axis=0).T.copy()
            return Level(step, support, np.stack([item_of(step), first]))

        def count(worker: int, firsts: slice, admit: Admission) -> list[Level]:
            batches = counter.count_pairs(worker, trie, firsts, self._threshold)
            return [admit(self.selection.contenders(as_level(pairs))) for pairs in batches]

        parts = self._in_batches(lambda: (count, counter.extension_batches(trie, 1)))
        return self.selection.contenders(Level.joined(parts)), *self._shapes.count_pairs()

    def _in_batches(self, plan: Callable[[], tuple[Work[Result], list[slice]]]) -> list[Result]:
        """The `plan` of work and batches follows the counter's tables, which another attempt makes anew."""

        def attempt() -> list[Result]:
            self._counter.begin_level(self.trie)
            admit, (work, batches) = self._admission(), plan()
            results = self._budget.map(lambda worker, batch: work(worker, batch, admit), batches)
            return [result for some in results for result in some]

        return self._with_room(attempt)

    def _with_room(self, attempt: Callable[[], Result]) -> Result:
        """If memory runs out, it starts again without some of the tables that only add speed."""
        while True:
            try:
                return attempt()
            except MemoryLimitError:
                if not (self._prune.drop_table() | self._counter.shrink()):
                    raise

    def _admission(self) -> Admission:
        return Admission(self.trie, self._budget, self.allowance)
