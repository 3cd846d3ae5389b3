"""Example sequences for the report: the events that make each match, and those around them.

Examples share one pool of transactions, which keeps the page small.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from gspx._util.arrays import Int64s, lengths_of, offsets_of, ranges, rows_of, take_rows
from gspx._util.text import printable
from gspx.counting.extended import extended_sequences
from gspx.data.database import Database
from gspx.data.shaping import SESSIONS, was_shaped
from gspx.data.vocabulary import Vocabulary
from gspx.model.labels import codes_of
from gspx.model.steps import item_of, opens
from gspx.options.budget import Budget
from gspx.report.gaps import in_units
from gspx.report.sampling import Sample
from gspx.results.table import PatternTable
from gspx.tables.columns import Times

SHORT = 40  # a sequence of up to this many transactions is kept whole
ITEMS = 8  # kept of each transaction, besides the matched ones
_AROUND = np.arange(-2, 3)  # the transactions kept of a longer sequence, from a matched one
_NEEDLESS = re.compile(r"(?<=:\d\d\.\d{3})000(?!\d)|\+00:00$")  # of a time
_POOL = 100_000  # transactions; the examples that would need more are left out


def excerpts(
    found: PatternTable,
    db: Database,
    sample: Sample,
    per_pattern: int,
    number_labels: Callable[[Iterable[Hashable]], list[int]],
    tags: Callable[[Int64s], Sequence[str] | None],
    budget: Budget,
) -> dict[str, Any]:
    counts = sample.counts.clip(max=per_pattern)
    patterns, turns = rows_of(offsets_of(counts)), ranges(np.zeros_like(counts), counts)
    # If room is short, a pattern's first example goes before the second of a slightly better one.
    order = np.argsort(np.log2(patterns + 1) + 4 * turns, kind="stable")
    patterns, matches = patterns[order], (offsets_of(sample.counts)[patterns] + turns)[order]
    sequences = sample.sequences[matches]
    spans = sample.transactions[take_rows(sample.offsets, matches)[0]]
    marks, offsets = _matched_events(found, db, patterns, spans, budget)

    transactions, first_users = _surroundings(db, sequences, marks, offsets)
    n_kept = len(patterns) if len(transactions) <= _POOL else int(np.partition(first_users, _POOL)[_POOL])
    # The time of a transaction that exclusion has emptied is not shown either.
    has_items = db.transaction_offsets[transactions + 1] > db.transaction_offsets[transactions]
    transactions, marks = transactions[has_items & (first_users < n_kept)], marks[: offsets[n_kept]]
    starts = db.transaction_offsets[transactions]
    sizes = db.transaction_offsets[transactions + 1] - starts
    events = np.union1d(ranges(starts, sizes.clip(max=ITEMS)), marks)
    codes, items = np.unique(db.items[events], return_inverse=True)

    shown = np.unique(sequences[:n_kept])
    origins, ticks = db.sequence_offsets[_row_of(db.sequence_offsets, transactions)], db.ticks
    elapsed = ticks[transactions] - ticks[transactions[transactions.searchsorted(origins)]]
    since_start, unit = in_units(elapsed.view(np.uint64), db.clock)  # times may be more than 2**63 apart
    times, time_of = np.unique(ticks[transactions], return_inverse=True)
    return {
        "patterns": patterns[:n_kept].tolist(),
        "sequences": shown.searchsorted(sequences[:n_kept]).tolist(),
        "marks": events.searchsorted(marks).tolist(),  # an event for each item of each example's pattern
        "ids": _names(db, shown),
        "tags": tags(shown),
        "longestWhole": SHORT,
        "lengths": lengths_of(db.sequence_offsets)[shown].tolist(),
        "firstTransactions": [*transactions.searchsorted(db.sequence_offsets[shown]).tolist(), len(starts)],
        "positions": (transactions - origins).tolist(),
        "times": time_of.tolist(),
        "timeTexts": [_NEEDLESS.sub("", text) for text in Times(times, db.clock).texts()],
        "elapsed": since_start.tolist(),
        "unit": unit,
        "sizes": sizes.tolist(),
        "firstEvents": [*events.searchsorted(starts).tolist(), len(events)],
        "items": np.take(number_labels(db.labels[code] for code in codes.tolist()), items).tolist(),
    }


def _names(db: Database, sequences: Int64s) -> list[str]:
    ids: Any = db.ids
    form = "{0[0]}, session {0[1]}" if was_shaped(db.source, SESSIONS) else "{0!s}"
    return [printable(form.format(ids[row])) for row in sequences.tolist()]


def _row_of(offsets: Int64s, values: Int64s) -> Int64s:
    return offsets.searchsorted(values, "right") - 1


def _matched_events(
    found: PatternTable, db: Database, patterns: Int64s, spans: Int64s, budget: Budget
) -> tuple[Int64s, Int64s]:
    """For each item of each match, the first event in its element's span that is it or descends from it."""
    steps, offsets = found.trie.steps_of(found.nodes[patterns])
    bounds = db.transaction_offsets[spans + np.array([0, 1])]
    edges = np.bincount(bounds[:, 0], minlength=len(db.items) + 1)
    edges -= np.bincount(bounds[:, 1], minlength=len(edges))
    events = edges.cumsum().nonzero()[0]  # those in any span

    # With each event as a transaction, its ancestors stay beside it.
    cuts = np.arange(len(events) + 1)
    apart = Database.from_arrays(db.items[events], cuts, [0, len(events)], labels=db.labels)
    vocabulary = Vocabulary(db.labels, found.constraints.taxonomy)
    lineages = extended_sequences(apart, vocabulary.translate(found.constraints), budget)
    keys = codes_of(vocabulary.spell(found.labels), lineages.labels)[lineages.items] << 32
    keys += events[rows_of(lineages.transaction_offsets)]
    keys.sort()
    starts = bounds[opens(steps).cumsum() - 1, 0]
    return keys[keys.searchsorted((item_of(steps).astype(np.int64) << 32) + starts)] & 0xFFFFFFFF, offsets


def _surroundings(db: Database, sequences: Int64s, marks: Int64s, offsets: Int64s) -> tuple[Int64s, Int64s]:
    """The transactions that the examples show, and the first example to show each."""
    distinct, first_users = np.unique(sequences, return_index=True)
    is_short = lengths_of(db.sequence_offsets)[distinct] <= SHORT
    whole, cuts = take_rows(db.sequence_offsets, distinct[is_short])
    marked, first_marks = np.unique(_row_of(db.transaction_offsets, marks), return_index=True)
    markers = _row_of(offsets, first_marks)
    lo, hi = (db.sequence_offsets[sequences[markers] + side, None] for side in (0, 1))
    near = (marked[:, None] + _AROUND).clip(lo, hi - 1).ravel()

    users = np.concatenate([first_users[is_short].repeat(lengths_of(cuts)), markers.repeat(len(_AROUND))])
    order = users.argsort()
    transactions, firsts = np.unique(np.concatenate([whole, near])[order], return_index=True)
    return transactions, users[order][firsts]
