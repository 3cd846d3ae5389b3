"""What the compiled counters share: their copy of the data, and finding given patterns in it."""

import functools
import operator
from typing import Protocol

import numpy as np

from gspx._util.arrays import (
    Int32s,
    Int64s,
    Ints,
    balanced_slices,
    blocks,
    even_slices,
    lengths_of,
    offsets_of,
)
from gspx._util.system import MB
from gspx.counting._sequences import Sequences, item_supports, joined
from gspx.counting.carrying._index import ItemIndex
from gspx.counting.carrying._projection import Projector, least_room
from gspx.counting.carrying._walk import TrieWalk
from gspx.counting.hashtree._containment import Search
from gspx.counting.interface import Holders, LocalCounter
from gspx.model.steps import item_of
from gspx.model.trie import Trie

DATA, SCRATCH, TABLES = "the data", "the threads' scratch space", "tables that add speed"
_LEAST_PIECE = 60_000  # events; fewer are copied before another thread has woken


class Walk(Protocol):
    def locate(self, trie: Trie, nodes: Int64s, sizes: Int64s, lists: bool) -> tuple[Int32s, Int32s]: ...


class CompiledCounter(LocalCounter):
    _supports: Int32s | None = None
    _whole: Sequences | None = None

    def item_supports(self) -> Int32s:
        if self._supports is None:
            db, budget, n_labels = self.db, self.budget, len(self.labels)
            n_parts = min(budget.n_jobs, len(db.items) // (8 * n_labels + (1 << 17)) + 1)
            budget.memory.hold("the items", 12 * n_labels * n_parts)
            parts = budget.map(
                lambda _, part: item_supports(
                    db, part, self._weights, budget.check, self.measure.counts_repeats
                ),
                even_slices(db.sequence_offsets, n_parts),
            )
            self._supports = functools.reduce(operator.iadd, parts)
        return self._supports

    def use_items(self, items: Ints) -> None:
        self.release()
        self.budget.memory.hold("the items", 12 * len(self.labels) + 64 * len(items))
        self._items = items
        self._codes = np.full(len(self.labels) + 1, -1, np.int32)
        self._codes[items] = np.arange(len(items))

    def release(self) -> None:
        super().release()
        self._whole = None
        self.budget.memory.release(DATA, SCRATCH, TABLES)

    def copy_data(self, keeps_origin: bool = False) -> Sequences:
        """The wanted items of all sequences. It is refused first if it would not fit."""
        self.hold_data(keeps_origin)
        (pieces,) = self.copy_in_pieces([np.arange(len(self.db))], keeps_origin)
        data = joined(pieces)
        if self._weights is not None:
            data.use_weights(self._weights)
        return data

    def hold_data(self, keeps_origin: bool = False) -> None:
        db, memory, codes = self.db, self.budget.memory, self._codes[:-1]
        n_events, n_transactions = len(db.items), len(db.transaction_offsets) - 1
        if memory.room(size := self._data_size(n_events, n_transactions, keeps_origin), 1) < size:
            n_events = sum(int((codes.take(db.items[b]) >= 0).sum()) for b in blocks(0, n_events))
        memory.hold(DATA, self._data_size(n_events, min(n_events, n_transactions), keeps_origin))

    def copy_in_pieces(self, parts: list[Int64s], keeps_origin: bool = False) -> list[list[Sequences]]:
        """After `hold_data`. Where there are more threads than parts, each copies a piece of one."""
        db, budget, codes = self.db, self.budget, self._codes[:-1]
        n_events = len(db.items) * sum(map(len, parts)) // max(len(db), 1)
        count = max(1, min(budget.n_jobs, n_events // _LEAST_PIECE) // len(parts))
        if budget.memory.room(size := self._data_size(n_events, n_events, keeps_origin), 1) < size:
            count = 1  # joining them needs room for both
        copies = budget.map(
            lambda _, rows: Sequences(
                db, rows, codes, len(self._items), self.limits, budget.check, keeps_origin
            ),
            [rows for part in parts for rows in np.array_split(part, count)],
        )
        n_events, n_positions = sum(c.n_events for c in copies), sum(c.n_positions for c in copies)
        budget.memory.hold(DATA, self._data_size(n_events, n_positions, keeps_origin))
        return [copies[part] for part in blocks(0, len(copies), count)]

    def join_pieces(self, pieces: list[list[Sequences]]) -> list[Sequences]:
        return self.budget.map(lambda _, some: joined(some), pieces, alone=len(pieces[0]) == 1)

    def _data_size(self, n_events: int, n_positions: int, keeps_origin: bool) -> int:
        """With the positions of each item, and the lists of rare ones."""
        n_limits = sum(limit is not None for limit in self.limits)
        by_position = 4 + (n_events > n_positions) + n_limits + keeps_origin
        return 12 * n_events + 4 * by_position * n_positions + 4 * len(self.db)

    def all_sequences(self) -> Sequences:
        if self._whole is None:
            self._whole = self.copy_data(keeps_origin=True)
        return self._whole

    def hold_scratch(self, needed: int, wanted: int = 0) -> int:
        """Each thread gets the bytes `needed`, and up to `wanted` more, which are returned.

        Fewer threads run if there is no room for all.
        """
        budget, memory = self.budget, self.budget.memory
        memory.release(SCRATCH)
        budget.n_jobs = max(1, memory.room((needed + 1) * budget.n_jobs, 1 / 2) // (needed + 1))
        memory.hold(SCRATCH, needed * budget.n_jobs)
        extra = memory.room(wanted * budget.n_jobs, 1 / 8) // budget.n_jobs
        memory.hold(SCRATCH, (needed + extra) * budget.n_jobs)
        return extra

    def _locate(self, trie: Trie, nodes: Int64s, lists: bool) -> tuple[Int32s, Int32s]:
        assert self._weights is None or not lists
        data, budget = self.all_sequences(), self.budget
        index, sizes = ItemIndex(data, budget.check, not self.measure.counts_repeats), trie.sizes(nodes)
        needed = self._least_room(data, index)
        room = needed + self.hold_scratch(needed, spare_room(needed))
        uses = np.bincount(item_of(trie.step[trie.starts[1] :]), minlength=data.n_items)
        budget.memory.release(TABLES)
        for_bitmaps = budget.memory.room(bitmap_room(data.n_positions), 1 / 8)
        budget.memory.hold(TABLES, index.allow_bitmaps(ranked(uses)[: np.count_nonzero(uses)], for_bitmaps))
        walk = functools.cache(lambda worker: self._walk(data, index, room))
        work = np.full(len(nodes), self.measure.total // 8 + 16)
        parts = budget.map(
            lambda worker, part: walk(worker).locate(trie, nodes[part], sizes[part], lists),
            balanced_slices(work, 4 * budget.n_jobs, at_least=1 << 17),
        )
        supports, sequences = zip(*parts, strict=True)
        return np.concatenate(supports), np.concatenate(sequences)

    def _least_room(self, data: Sequences, index: ItemIndex) -> int:
        return least_room(data, index)

    def _walk(self, data: Sequences, index: ItemIndex, room: int) -> Walk:
        return TrieWalk(Projector(data, index, None, room, self.budget.check))

    def holders(self, trie: Trie, nodes: Int64s) -> Holders:
        supports, sequences = self._locate(trie, nodes, lists=True)
        return Holders(offsets_of(supports), sequences, np.broadcast_to(np.int32(1), len(sequences)))

    def earliest(
        self, trie: Trie, nodes: Int64s, patterns: Int64s, offsets: Int64s, counts: Int32s
    ) -> Int32s:
        steps, step_offsets = trie.steps_of(nodes)
        capacity = int(lengths_of(step_offsets)[patterns] @ counts)
        search = Search(self.all_sequences(), trie.depth, self.budget.check)
        return search.earliest(steps, step_offsets, patterns, offsets, counts, capacity)


def bitmap_room(n_positions: int) -> int:
    return max(16 * MB, 48 * n_positions)


def spare_room(needed: int) -> int:
    """For a projector to keep the matches of a pattern's shorter prefixes too."""
    return max(16 * MB, 4 * needed)


def ranked(weights: Ints) -> Int32s:
    return np.argsort(-weights, kind="stable").astype(np.int32)
