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
_RANKED_AGAIN = 256  # with no more items than this, each has a bit whatever its rank


class _CompiledCounter(LocalCounter):
    _supports: Int32s | None = None

    def item_supports(self) -> Int32s:
        if self._supports is None:
            self._supports = item_supports(self.db, self.budget.check)
        return self._supports

    def focus(self, items: Ints) -> None:
        self._by_support = _ranked(np.concatenate([self.item_supports(), [0]])[items])
        codes = np.full(len(self.labels) + 1, -1, np.int32)
        codes[items] = np.arange(len(items))
        self._data = data = Sequences(self.db, codes[:-1], len(items), self.limits, self.budget.check)
        self.budget.hold(
            "the data", _BYTES_PER_EVENT * data.n_events + _BYTES_PER_POSITION * data.n_positions
        )
        self.baskets = data.baskets

    def _make_bitmaps(self, occurrences: Occurrences, ranked: Int32s) -> None:
        room = self.budget.room(max(16 * MB, 8 * self._data.n_positions), 1 / 16)
        self.budget.hold("bitmaps", occurrences.make_bitmaps(ranked, room, self.budget.check))

    def _locate(self, trie: Trie, nodes: Int64s, lists: bool) -> tuple[Int32s, Int32s]:
        occurrences, sizes = Occurrences(self._data, self.budget.check), trie.sizes(nodes)
        uses = np.bincount(trie.step[trie.starts[1] :] >> 1, minlength=self._data.n_items)
        self._make_bitmaps(occurrences, _ranked(uses)[: np.count_nonzero(uses)])
        projector = functools.cache(lambda worker: Projector(self._data, occurrences, self.budget.check))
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
        return search.earliest(steps, step_offsets, patterns, offsets, capacity)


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
        tree = HashTree(rows, self._data.n_items)
        return tree.count(Search(self._data, rows.shape[1], self.budget.check))


class CarryingCounter(_CompiledCounter):
    """Extends the matches of each pattern's prefix, which it keeps from the level before."""

    def supports(self, trie: Trie, nodes: Int64s) -> Int32s:
        return self._locate(trie, nodes, lists=False)[0]

    def focus(self, items: Ints) -> None:
        super().focus(items)
        self._tables_depth = 0

    def begin_level(self, trie: Trie) -> None:
        if not self._tables_depth:
            self._occurrences = Occurrences(self._data, self.budget.check)
            # Memory is only taken as it is filled. Past about this size, projecting again is as fast.
            size = self._data.n_positions
            room = self.budget.room(min(max(96 * MB, 32 * size), 4096 * size + MB // 4), 1 / 4)
            self.budget.hold("carried matches", room)
            self._store = Store(room)
        if self._tables_depth < min(trie.depth, 2):
            self._make_tables(trie)
        self._store.begin_level(*trie.starts[-2:])

    def _make_tables(self, trie: Trie) -> None:
        """Tables favour the items that will be asked for most: once pairs are known, those that end many."""
        data, budget = self._data, self.budget
        ranked, room = self._by_support, budget.room(max(64 * MB, 64 * data.n_positions), 1 / 4)
        if trie.depth > 1:
            uses = np.bincount(trie.step[trie.starts[1] : trie.starts[2]] >> 1, minlength=data.n_items)
            ranked = _ranked(uses)
            self._make_bitmaps(self._occurrences, ranked[: np.count_nonzero(uses)])
        elif data.n_items > _RANKED_AGAIN and data.mean_range() < 20:
            room = 0  # short lists are walked faster than bit sets for one level are made
        if not self._tables_depth or data.n_items > _RANKED_AGAIN:
            self._extenders: dict[int, Extender] = {}
            self._sets: ItemSets | None = None  # frees the old ones first
            self._sets = ItemSets(data, self._occurrences, ranked, room, budget.check)
            budget.hold("item sets", self._sets.nbytes)
        self._tables_depth = trie.depth

    def _extender(self, worker: int) -> Extender:
        if worker not in self._extenders:
            assert self._sets is not None
            projector = Projector(self._data, self._occurrences, self.budget.check)
            self._extenders[worker] = Extender(projector, self._sets, self._store)
        return self._extenders[worker]

    def count(self, worker: int, trie: Trie, candidates: Candidates, threshold: int) -> Int32s:
        return self._extender(worker).count(trie, *candidates, threshold)

    def count_pairs(self, worker: int, trie: Trie, lo: int, hi: int, threshold: int) -> Iterator[Int32s]:
        while lo < hi:
            pairs, lo = self._extender(worker).count_pairs(trie, lo, hi, threshold)
            yield pairs


def _ranked(weights: Ints) -> Int32s:
    return np.argsort(-weights, kind="stable").astype(np.int32)
