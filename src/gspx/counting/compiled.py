"""The two compiled counters: they size the kernels' tables and hand them work."""

import functools
from collections.abc import Iterator

import numpy as np

from gspx.arrays import Int32s, Int64s, Ints, balanced_slices, lengths_of
from gspx.budget import MB
from gspx.counting._carrying import Extender, Store, locate
from gspx.counting._hashtree import HashTree
from gspx.counting._index import ItemSets, Occurrences
from gspx.counting._projection import Projector
from gspx.counting._search import Search
from gspx.counting._sequences import Sequences, item_supports
from gspx.counting.base import Candidates, LocalCounter, candidate_rows
from gspx.trie import Trie

_BYTES_PER_EVENT = 8
_BYTES_PER_POSITION = 20


class _CompiledCounter(LocalCounter):
    _supports: Int32s | None = None

    def item_supports(self) -> Int32s:
        if self._supports is None:
            self._supports = item_supports(self.db, self.budget.check)
        return self._supports

    def focus(self, items: Ints) -> None:
        # The kernels number items by falling support, as their tables favour the first.
        supports = np.append(self.item_supports(), 0)[items]
        self._by_rank = np.argsort(-supports, kind="stable").astype(np.int32)
        self._ranks = np.empty_like(self._by_rank)
        self._ranks[self._by_rank] = np.arange(len(items))
        codes = np.full(len(self.labels) + 1, -1, np.int32)
        codes[items] = self._ranks
        self._data = data = Sequences(self.db, codes[:-1], len(items), self.limits, self.budget.check)
        self.budget.hold(
            "the data", _BYTES_PER_EVENT * data.n_events + _BYTES_PER_POSITION * data.n_positions
        )
        self.baskets = data.baskets

    def _index(self) -> Occurrences:
        room = self.budget.room(max(16 * MB, 8 * self._data.n_positions), 1 / 16)
        occurrences = Occurrences(self._data, room, self.budget.check)
        self.budget.hold("bitmaps", occurrences.nbytes)
        return occurrences

    def _projector(self, occurrences: Occurrences) -> Projector:
        return Projector(self._data, occurrences, self._ranks, self.budget.check)

    def _ranked(self, steps: Int32s) -> Int32s:
        ranked: Int32s = 2 * self._ranks[steps >> 1] + (steps & 1)
        return ranked

    def _locate(self, trie: Trie, nodes: Int64s, lists: bool) -> tuple[Int32s, Int32s]:
        occurrences, sizes = self._index(), trie.sizes(nodes)
        projector = functools.cache(lambda worker: self._projector(occurrences))
        work = np.full(len(nodes), self._data.n_sequences // 8 + 16)
        parts = self.budget.map(
            lambda worker, part: locate(projector(worker), trie, nodes[part], sizes[part], lists),
            balanced_slices(work, 4 * self.budget.n_jobs, at_least=1 << 17),
        )
        supports, sequences = zip(*parts, strict=True)
        return np.concatenate(supports), np.concatenate(sequences)

    def locate(self, trie: Trie, nodes: Int64s) -> tuple[Int32s, Int32s]:
        return self._locate(trie, nodes, lists=True)

    def earliest(self, trie: Trie, nodes: Int64s, patterns: Int64s, offsets: Int64s) -> Int32s:
        steps, step_offsets = trie.steps_of(nodes)
        capacity = int(lengths_of(step_offsets)[patterns].sum())
        search = Search(self._data, trie.depth, self.budget.check)
        return search.earliest(self._ranked(steps), step_offsets, patterns, offsets, capacity)


class HashTreeCounter(_CompiledCounter):
    """The paper's counter: a pass over the data for each batch of candidates, with nothing kept."""

    batch_size = 1 << 18

    def count(self, worker: int, trie: Trie, candidates: Candidates, threshold: int) -> Int32s:
        return self._count_rows(candidate_rows(trie, candidates))

    def supports(self, trie: Trie, nodes: Int64s) -> Int32s:
        sizes = trie.sizes(nodes)
        tasks = [trie.steps_of(nodes[sizes == size])[0].reshape(-1, size) for size in np.unique(sizes)]
        return np.concatenate(self.budget.map(lambda _, rows: self._count_rows(rows), tasks))

    def _count_rows(self, rows: Int32s) -> Int32s:
        tree = HashTree(self._ranked(rows), self._data.n_items)
        return tree.count(Search(self._data, rows.shape[1], self.budget.check))


class CarryingCounter(_CompiledCounter):
    """Extends the matches of each pattern's prefix, which it keeps from the level before."""

    def supports(self, trie: Trie, nodes: Int64s) -> Int32s:
        return self._locate(trie, nodes, lists=False)[0]

    def focus(self, items: Ints) -> None:
        super().focus(items)
        self._has_tables = False

    def begin_level(self, trie: Trie) -> None:
        if not self._has_tables:
            self._build_tables()
        self._store.begin_level(*trie.starts[-2:])

    def _build_tables(self) -> None:
        data, budget = self._data, self.budget
        self._occurrences = self._index()
        self._sets = ItemSets(data, budget.room(64 * data.n_positions + 1, 1 / 4), budget.check)
        budget.hold("item sets", self._sets.nbytes)
        # Memory is only taken as it is filled. Past about this size, projecting again is as fast.
        wanted = min(max(96 * MB, 32 * data.n_positions), 4096 * data.n_positions + MB // 4)
        self._store = Store(room := budget.room(wanted, 1 / 4))
        budget.hold("carried matches", room)
        self._extenders: dict[int, Extender] = {}
        self._has_tables = True

    def _extender(self, worker: int) -> Extender:
        if worker not in self._extenders:
            self._extenders[worker] = Extender(self._projector(self._occurrences), self._sets, self._store)
        return self._extenders[worker]

    def count(self, worker: int, trie: Trie, candidates: Candidates, threshold: int) -> Int32s:
        return self._extender(worker).count(trie, *candidates, threshold)

    def count_pairs(self, worker: int, trie: Trie, lo: int, hi: int, threshold: int) -> Iterator[Int32s]:
        while lo < hi:
            pairs, lo = self._extender(worker).count_pairs(trie, self._by_rank, lo, hi, threshold)
            yield pairs
