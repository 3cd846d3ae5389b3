"""Which sequences go into which block."""

import numpy as np

from gspx._util.arrays import Int32s, Int64s, even_slices, offsets_of
from gspx.counting._sequences import Sequences
from gspx.counting._variants import Variants
from gspx.counting.compiled import CompiledCounter, ranked

_BLOCK_POSITIONS = 180_000  # the tables of one to two times this stay in the processor's cache
_LONG = 16  # events in a sequence, on average, for sorting them to cost next to nothing
_HIGH = 1 / 4  # of the sequences; at such a threshold most patterns have little support to spare
_LEAST_TO_MERGE = 2000  # events
_WORTH_MERGING = 0.9  # the share of the events that is left


class CuttingCounter(CompiledCounter):
    takes_weights = False  # whether its kernels can count one sequence for several
    _distinct = 1.0  # the share of the events that is left once equal sequences are one

    def release(self) -> None:
        super().release()
        self._distinct = 1.0

    def _copies(self) -> list[Sequences]:
        """One for each block. Sequences that are equal without their rare items become one, with a weight."""
        parts, size = self._parts(), 40 * len(self.db)
        pieces = self.copy_in_pieces(parts)
        copies = [piece for some in pieces for piece in some]
        n_events, n_positions = sum(c.n_events for c in copies), sum(c.n_positions for c in copies)
        if not self.takes_weights or n_events < _LEAST_TO_MERGE or self.budget.memory.room(size, 1) < size:
            return self.join_pieces(pieces)
        found, n_left = self._weights(copies)
        if not 0 < n_left < _WORTH_MERGING * n_events:
            return self.join_pieces(pieces)
        del copies, pieces
        self._distinct = n_left / n_events
        weights = np.empty_like(found)
        weights[np.concatenate(parts)] = found
        heavy = (weights > 1).nonzero()[0]
        rows = np.concatenate([heavy[ranked(weights[heavy])], (weights == 1).nonzero()[0]])
        count = min(self._n_blocks(n_left, n_positions * n_left // n_events), len(rows))
        parts = self._by_length(rows, count) or [rows[block::count].copy() for block in range(count)]
        copies = self.join_pieces(self.copy_in_pieces(parts))
        for copy, part in zip(copies, parts, strict=True):
            copy.use_weights(weights.take(part))
        return copies

    def _weights(self, copies: list[Sequences]) -> tuple[Int32s, int]:
        variants = Variants(copies, self.budget.check)
        parts = range(len(copies))
        self.budget.map(lambda _, part: variants.hash_part(part), parts)
        variants.pair_by_hash()
        n_left = sum(self.budget.map(lambda _, part: variants.verify(part), parts))
        return variants.weights(), n_left

    def _parts(self) -> list[Int64s]:
        """The sequences of each block."""
        self.hold_data()
        db, n_events = self.db, len(self.db.items)
        if n_events > _BLOCK_POSITIONS:
            supports = self.item_supports()
            n_events = n_events * int(supports[self._codes[:-1] >= 0].sum()) // int(supports.sum())
        rows, count = np.arange(len(db)), self._n_blocks(n_events, len(db.transaction_offsets))
        return self._by_length(rows, count) or [
            rows[part] for part in even_slices(db.sequence_offsets, count)
        ]

    def _by_length(self, rows: Int64s, count: int) -> list[Int64s] | None:
        """Short sequences go first: they show at little cost which candidates cannot be frequent."""
        db = self.db
        if count == 1 or len(db.items) < _LONG * len(db) or self._least_support() < _HIGH * len(db):
            return None
        starts, stops = db.sequence_offsets.take(rows), db.sequence_offsets.take(rows + 1)
        order = np.argsort(db.transaction_offsets.take(stops) - db.transaction_offsets.take(starts))
        parts = even_slices(offsets_of((stops - starts).take(order)), count)
        return [rows.take(np.sort(order[part])) for part in parts]

    def _least_support(self) -> int:
        return int(self.item_supports().take(self._items).min())

    def _n_blocks(self, n_events: int, n_transactions: int) -> int:
        # Blocks add their pairs up in a table with a cell for each, which very many items rule out.
        if len(self._items) ** 2 >= 32 * n_events:
            return 1
        n_positions = min(n_events, n_transactions)
        # Each block goes through every candidate, so small ones pay only if each holds many of its matches.
        worthwhile = int(self._least_support() * self._distinct) // 150
        most = 6 if any(limit is not None for limit in self.limits) else 1  # limits read more tables
        count = max(
            n_positions // (3 * _BLOCK_POSITIONS), min(most * n_positions // _BLOCK_POSITIONS, worthwhile)
        )
        # Threads build them side by side, so each should get as many.
        threads = max(1, min(self.budget.n_jobs, n_events // _BLOCK_POSITIONS))
        return threads * max(1, -(-count // threads))
