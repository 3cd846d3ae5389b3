"""Mantel and Byar's test, for sequences that were cut at their event.

Such a sequence lacks a pattern just by being short, so that anything seems to protect against the event:
the bias of immortal time. This test compares, step by step, only the sequences that have come that far.
"""

import numpy as np

from gspx._util.arrays import Flags, Int64s, lengths_of, ranges
from gspx.analysis.occurrences import earliest_matches
from gspx.analysis.predictors.permutation import tail
from gspx.data.database import Database
from gspx.options.budget import Budget
from gspx.results.table import PatternTable

_LAST_STEPS, _LAST_SHARE = 2, 0.25  # of a sequence: what may follow its ending


class Exposure:
    """A record for each sequence and each number of its transactions after which some sequence has the event.

    `strata` has the sequences that the columns to adjust for treat alike.
    """

    def __init__(self, db: Database, has_event: Flags, strata: Int64s, rows: PatternTable) -> None:
        lengths = lengths_of(db.sequence_offsets)
        self._lengths, self._has_event = lengths, has_event
        moments = np.unique(lengths[has_event])
        counts = moments.searchsorted(lengths, "right")
        self._sequences, places = np.arange(len(db)).repeat(counts), ranges(np.zeros_like(counts), counts)
        self._steps = moments[places]
        self._is_next = (has_event[self._sequences] & (lengths[self._sequences] == self._steps)).astype(float)
        self._strata = _renumbered(strata[self._sequences] * len(moments) + places)
        # For each row and sequence, after how many transactions the earliest match is complete.
        self._ends = np.full((len(rows), len(db)), lengths.max() + 1)
        sequences, patterns, offsets, spans = earliest_matches(rows, db, Budget(1))
        self._ends[patterns, sequences] = spans[offsets[1:] - 1, 1] - db.sequence_offsets[sequences] + 1

    def p_value(self, row: int) -> float:
        """Of the event being rarer once the row has matched; doubled, to err on the safe side."""
        telling = (np.bincount(self._strata, self._is_next) > 0)[self._strata]
        return 2 * tail(-self._is_next[telling], self._matched(row)[telling], self._strata[telling], 1)

    def is_ending(self, row: int) -> bool:
        """Whether the row is only another way to end: the event never follows it, and most stop soon after.

        It would pass the test, though it protects no more than the end itself does.
        """
        holds = self._ends[row] <= self._lengths
        rests = (self._lengths - self._ends[row])[holds]
        stops = rests <= np.minimum(_LAST_STEPS, _LAST_SHARE * self._lengths[holds])
        return not self._has_event[holds].any() and 2 * int(stops.sum()) > len(stops)

    def keep(self, row: int) -> None:
        """From now on, compare only the records that are alike in this row."""
        self._strata = _renumbered(2 * self._strata + self._matched(row))

    def _matched(self, row: int) -> Flags:
        matched: Flags = self._ends[row][self._sequences] <= self._steps
        return matched


def _renumbered(keys: Int64s) -> Int64s:
    return np.unique(keys, return_inverse=True)[1]
