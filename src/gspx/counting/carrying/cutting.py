"""Which sequences go into which block."""

import numpy as np

from gspx._util.arrays import Int32s, Int64s, even_slices, lengths_of, offsets_of
from gspx.counting._sequences import Sequences
from gspx.counting.compiled import CompiledCounter
from gspx.counting.variants import kinds_among
from gspx.options.constraints import TimeLimits

_BLOCK_POSITIONS = 180_000  # the tables of one to two times this stay in the processor's cache
_LONG = 16  # events in a sequence, on average, for sorting them to cost next to nothing
_HIGH = 1 / 4  # of the sequences; at such a threshold most patterns have little support to spare


class CuttingCounter(CompiledCounter):
    _distinct = 1.0  # the share of the transactions that is left once equal sequences are one

    def _copies(self, is_whole: bool = False) -> list[Sequences]:
        """One for each block. Sequences that are equal without their rare items become one, with a weight.

        If it `is_whole`, there is one block, and it keeps the sequences that are too short to hold a pair.
        """
        self.hold_data()
        rows, weights = np.arange(len(self.db)), self._weights
        self._note_weights(rows, weights)
        parts = [rows] if is_whole else self._parts(rows)
        pieces = self.copy_in_pieces(parts)
        if merged := self._merged(pieces, np.concatenate(parts), is_whole):
            del pieces
            rows, weights, parts = merged
            pieces = self.copy_in_pieces([rows.take(part) for part in parts])
        copies = self.join_pieces(pieces)
        if weights is not None:
            for copy, part in zip(copies, parts, strict=True):
                copy.use_weights(weights.take(part))
        return copies

    def _merged(
        self, pieces: list[list[Sequences]], rows: Int64s, is_whole: bool
    ) -> tuple[Int64s, Int32s, list[Int64s]] | None:
        """From the copy of these rows: those that stay, their weights, and which of them each block has."""
        copies = [piece for some in pieces for piece in some]
        weights = None if self._weights is None else self._weights.take(rows)
        if not (self.takes_weights and (kinds := kinds_among(copies, weights, 2 - is_whole, self.budget))):
            return None
        rows = rows.take(kinds.rows)
        self._note_weights(rows, kinds.weights)
        n_positions = sum(c.n_positions for c in copies) * kinds.n_events // sum(c.n_events for c in copies)
        count = 1 if is_whole else min(self._n_blocks(kinds.n_events, n_positions), len(rows))
        parts = self._by_length(rows, count) or [np.arange(block, len(rows), count) for block in range(count)]
        return rows, kinds.weights, parts

    def _note_weights(self, rows: Int64s, weights: Int32s | None) -> None:
        self._distinct = 1.0
        if weights is not None:
            lengths = lengths_of(self.db.sequence_offsets).take(rows)
            self._distinct = int(lengths.sum()) / max(int(lengths @ weights), 1)

    def _parts(self, rows: Int64s) -> list[Int64s]:
        """All rows, cut into blocks."""
        db, n_events = self.db, len(self.db.items)
        if n_events > _BLOCK_POSITIONS:
            supports = self.item_supports()
            n_events = n_events * int(supports[self._codes[:-1] >= 0].sum()) // int(supports.sum())
        count = self._n_blocks(n_events, len(db.transaction_offsets))
        return self._by_length(rows, count) or [rows[cut] for cut in even_slices(db.sequence_offsets, count)]

    def _by_length(self, rows: Int64s, count: int) -> list[Int64s] | None:
        """Places in `rows`. Short sequences go first: they show at little cost what cannot be frequent."""
        db, is_long = self.db, len(self.db.items) >= _LONG * len(self.db)
        if count == 1 or not is_long or self._least_support() < _HIGH * self.measure.total:
            return None
        starts, stops = db.sequence_offsets.take(rows), db.sequence_offsets.take(rows + 1)
        order = np.argsort(db.transaction_offsets.take(stops) - db.transaction_offsets.take(starts))
        return [np.sort(order[cut]) for cut in even_slices(offsets_of((stops - starts).take(order)), count)]

    def _least_support(self) -> int:
        return self.threshold or int(self.item_supports().take(self._items).min())

    def _n_blocks(self, n_events: int, n_transactions: int) -> int:
        # Blocks add their pairs up in a table with a cell for each, which very many items rule out.
        if len(self._items) ** 2 >= 32 * n_events:
            return 1
        n_positions = min(n_events, n_transactions)
        # Each block goes through every candidate, so small ones pay only if each holds many of its matches.
        # Limits read more tables, and have several matches in a sequence.
        most, per_block = (1, 150) if self.limits == TimeLimits() else (6, 60)
        worthwhile = int(self._least_support() * self._distinct) // per_block
        count = max(
            n_positions // (3 * _BLOCK_POSITIONS), min(most * n_positions // _BLOCK_POSITIONS, worthwhile)
        )
        # Threads build them side by side, so each should get as many.
        threads = max(1, min(self.budget.n_jobs, n_events // _BLOCK_POSITIONS, max(worthwhile, count)))
        return threads * max(1, -(-count // threads))
