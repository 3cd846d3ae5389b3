"""Which sequences go into which block."""

import numpy as np

from gspx._util.arrays import Int64s, even_slices, offsets_of
from gspx.counting._sequences import Sequences
from gspx.counting.compiled import CompiledCounter
from gspx.counting.variants import kinds_among

_BLOCK_POSITIONS = 180_000  # the tables of one to two times this stay in the processor's cache
_LONG = 16  # events in a sequence, on average, for sorting them to cost next to nothing
_HIGH = 1 / 4  # of the sequences; at such a threshold most patterns have little support to spare


class CuttingCounter(CompiledCounter):
    _left = 1.0  # the share of the events of `db` that is left in the blocks

    @property
    def _distinct(self) -> float:
        """The share of all events that is left once equal sequences are one."""
        return self._given * self._left

    def release(self) -> None:
        super().release()
        self._left = 1.0

    def _copies(self, is_whole: bool = False) -> list[Sequences]:
        """One for each block. Sequences that are equal without their rare items become one, with a weight.

        If it `is_whole`, there is one block, and it keeps the sequences that are too short to hold a pair.
        """
        self.hold_data()
        parts, weights = [np.arange(len(self.db))] if is_whole else self._parts(), self._weights
        pieces, rows = self.copy_in_pieces(parts), np.concatenate(parts)
        copies = [piece for some in pieces for piece in some]
        n_events, n_positions = sum(c.n_events for c in copies), sum(c.n_positions for c in copies)
        has_lost = n_events < len(self.db.items) or any(limit is not None for limit in self.limits)
        if self.takes_weights and (weights is None or has_lost):
            own = None if weights is None else weights.take(rows)
            if kinds := kinds_among(copies, own, 1 if is_whole else 2, self.budget):
                del copies, pieces
                self._left = kinds.n_events / n_events
                rows, weights = rows.take(kinds.rows), np.empty(len(rows), np.int32)
                weights[rows] = kinds.weights
                count = self._n_blocks(kinds.n_events, n_positions * kinds.n_events // n_events)
                count = 1 if is_whole else min(count, len(rows))
                parts = self._by_length(rows, count) or [rows[block::count].copy() for block in range(count)]
                pieces = self.copy_in_pieces(parts)
        copies = self.join_pieces(pieces)
        if weights is not None:
            for copy, part in zip(copies, parts, strict=True):
                copy.use_weights(weights.take(part))
        return copies

    def _parts(self) -> list[Int64s]:
        """The sequences of each block."""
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
        if (
            count == 1
            or len(db.items) < _LONG * len(db)
            or self._least_support() < _HIGH * self.measure.total
        ):
            return None
        starts, stops = db.sequence_offsets.take(rows), db.sequence_offsets.take(rows + 1)
        order = np.argsort(db.transaction_offsets.take(stops) - db.transaction_offsets.take(starts))
        parts = even_slices(offsets_of((stops - starts).take(order)), count)
        return [rows.take(np.sort(order[part])) for part in parts]

    def _least_support(self) -> int:
        return self.threshold or int(self.item_supports().take(self._items).min())

    def _n_blocks(self, n_events: int, n_transactions: int) -> int:
        # Blocks add their pairs up in a table with a cell for each, which very many items rule out.
        if len(self._items) ** 2 >= 32 * n_events:
            return 1
        n_positions = min(n_events, n_transactions)
        # Each block goes through every candidate, so small ones pay only if each holds many of its matches.
        # Limits read more tables, and have several matches in a sequence.
        most, per_block = (6, 60) if any(limit is not None for limit in self.limits) else (1, 150)
        worthwhile = int(self._least_support() * self._distinct) // per_block
        count = max(
            n_positions // (3 * _BLOCK_POSITIONS), min(most * n_positions // _BLOCK_POSITIONS, worthwhile)
        )
        # Threads build them side by side, so each should get as many.
        threads = max(1, min(self.budget.n_jobs, n_events // _BLOCK_POSITIONS, max(worthwhile, count)))
        return threads * max(1, -(-count // threads))
