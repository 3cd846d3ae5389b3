"""Enough matches of each pattern to describe it, without listing them all."""

from typing import NamedTuple

import numpy as np

from gspx._util.arrays import Flags, Int64s, lengths_of, offsets_of, rows_of, take_rows
from gspx.analysis.occurrences import earliest_matches, matcher_for
from gspx.data.database import Database
from gspx.options.budget import Budget
from gspx.results.table import PatternTable

_ELEMENTS = 4_000_000  # in the matches of all patterns together, roughly
_EVENTS = 5e9  # and in the sequences that those matches are looked for in
_FEWEST, _MOST = 30, 2000  # matches of one pattern
_FIRST_BLOCK, _LARGEST_BLOCK = 32, 1 << 18  # in sequences
_FIRST_EVENTS = 100_000  # long sequences make the first block smaller


class Sample(NamedTuple):
    """Matches, pattern by pattern. The first of each pattern's are its examples."""

    counts: Int64s  # of each pattern's matches
    is_complete: Flags  # for each pattern: whether these are all its matches that count
    sequences: Int64s  # of each match
    offsets: Int64s  # where its elements start in `transactions`
    transactions: Int64s  # the first and last transaction of each element, as rows of two

    @classmethod
    def of_transactions(
        cls, counts: Int64s, is_complete: Flags, lengths: Int64s, transactions: Int64s, db: Database
    ) -> "Sample":
        """From a transaction for each element of each match, for patterns of these `lengths`."""
        offsets = offsets_of(lengths.repeat(counts))
        sequences = db.sequence_offsets.searchsorted(transactions[offsets[:-1]], "right") - 1
        return cls(counts, is_complete, sequences, offsets, transactions[:, None].repeat(2, axis=1))

    def sorted_by(self, keys: Flags) -> "Sample":
        """Within each pattern."""
        order = np.lexsort((keys, rows_of(offsets_of(self.counts))))
        elements, offsets = take_rows(self.offsets, order)
        return Sample(*self[:2], self.sequences[order], offsets, self.transactions.take(elements, axis=0))


def sample_matches(found: PatternTable, db: Database, budget: Budget, whole: bool = False) -> Sample:
    """Search ever larger random blocks of sequences. A pattern leaves once it has its matches, so a common
    one costs a few sequences and a rare one is still found.

    Of many matches in one sequence, it takes the first ones. With `whole`, it takes as many as there
    is room for.
    """
    mean_length = max(len(db.items) / max(len(db), 1), 1)
    repeats = found.measure.counts_repeats
    wanted = _wanted(found.lengths, 1 if repeats else mean_length, _ELEMENTS if whole else _MOST)
    first_block = int(np.clip(_FIRST_EVENTS / mean_length, 1, _FIRST_BLOCK))
    counts, active = np.zeros(len(found), np.int64), np.arange(len(found))
    order = np.random.default_rng(0).permutation(len(db))
    none = np.zeros(0, np.int64)
    parts, start = [(none, none, none.reshape(0, 2))], 0
    while start < len(db) and len(active := active[counts[active] < wanted[active]]):
        rows = np.sort(order[start : start + min(max(start // 2, first_block), _LARGEST_BLOCK)])
        start += len(rows)
        block = db.take(rows)
        matches = earliest_matches(found[active], block, budget, most=-(-2 * wanted[active] // len(rows)))
        shifts = (db.sequence_offsets[rows] - block.sequence_offsets[:-1])[matches.sequences]
        transactions = matches.transactions + shifts.repeat(lengths_of(matches.offsets))[:, None]
        parts.append((active[matches.patterns], rows[matches.sequences], transactions))
        counts[active] += np.bincount(matches.patterns, minlength=len(active))

    is_complete = np.zeros(len(found), bool)
    is_complete[active] = True
    if repeats:
        is_complete &= counts == matcher_for(found, db, budget).supports()
    patterns, sequences, transactions = map(np.concatenate, zip(*parts, strict=True))
    by_pattern = np.argsort(patterns, kind="stable")
    elements, offsets = take_rows(offsets_of(found.lengths[patterns]), by_pattern)
    return Sample(counts, is_complete, sequences[by_pattern], offsets, transactions.take(elements, axis=0))


def _wanted(lengths: Int64s, mean_length: float, most: int) -> Int64s:
    """Half of the room is shared evenly, and half favours the first rows, which are looked at most."""
    favour = 1 / np.arange(1, len(lengths) + 1)
    shares = (1 / len(lengths) + favour / favour.sum()) / 2
    by_memory = (_ELEMENTS * shares / lengths).clip(_FEWEST, most)
    wanted: Int64s = np.ceil(np.minimum(by_memory, _EVENTS * shares / mean_length)).astype(np.int64)
    return wanted
