"""Equal sequences are counted once, with a weight.

They are sought twice: in a Database, so that its copies are read only once, and in the kernels' copy of it,
which has lost the rare items and the exact times.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gspx._util.arrays import Int32s, Int64s, Ints, blocks, even_slices, offsets_of, take_rows
from gspx.counting._sequences import Sequences
from gspx.counting._variants import Parts, Variants
from gspx.counting.compiled import ranked
from gspx.data.database import Database
from gspx.model.events import Events
from gspx.options.budget import Budget
from gspx.options.constraints import TimeLimits

_DISTINCT = "the distinct sequences"
_LEAST_EVENTS = 2000
_LEAST_TO_SHARE = 1 << 20  # events for each thread, whose table must then be added to the first
_VARIANT_BYTES = 96  # in a table, and in the arrays that sort it
_AMPLE_BYTES = 256  # for each event; with less, merging is tried for the memory that it saves
_LEAST_SAVING = 0.1  # of the events, for another copy of the rest to pay


class Part(NamedTuple):
    """Sequences are equal if their items are, and if each column rises by the same steps within them."""

    items: Int32s
    bounds: Int64s  # sequence -> its first event
    starts: Int64s  # sequence -> its first transaction
    columns: list[Ints]  # with a value for each transaction


class Kinds(NamedTuple):
    """The first sequence of each kind, the heaviest first."""

    rows: Int64s
    weights: Int32s
    n_events: int


def distinct(db: Database, limits: TimeLimits, budget: Budget) -> tuple[Database, Int32s | None]:
    """A Database with one sequence of each kind, and their weights. The same one if few are equal."""
    budget.memory.release(_DISTINCT)
    if len(db) < 2 or len(db.items) < _LEAST_EVENTS:
        return db, None
    offsets, starts, is_flat = db.transaction_offsets, db.sequence_offsets, _is_flat(db, budget)
    times = None if limits == TimeLimits() else db.times
    columns: list[Ints] = [column for column in (None if is_flat else offsets, times) if column is not None]
    bounds = starts if is_flat else offsets.take(starts)
    cuts = (slice(c.start, c.stop + 1) for c in even_slices(bounds, _n_threads(len(db.items), budget)))
    found = _kinds([Part(db.items, bounds[cut], starts[cut], columns) for cut in cuts], None, 0, budget)
    if not found:
        return db, None
    kinds, items = found
    lengths = starts[1:].take(kinds.rows) - starts.take(kinds.rows)
    size = 4 * kinds.n_events + 8 * len(columns) * int(lengths.sum()) + 12 * len(lengths)
    if budget.memory.room(size, 1 / 8) < size:
        return db, None
    budget.memory.hold(_DISTINCT, size)
    transactions = take_rows(starts, kinds.rows)[0] if columns else kinds.rows[:0]
    if is_flat:
        offsets = offsets[: kinds.n_events + 1]
    else:
        offsets = offsets_of(offsets[1:].take(transactions) - offsets.take(transactions))
    times = None if times is None else times.take(transactions)
    events = Events(items(), offsets, offsets_of(lengths), db.labels, times, db.clock)
    return Database(events, "order"), kinds.weights


def kinds_among(
    copies: list[Sequences], weights: Int32s | None, least_size: int, budget: Budget
) -> Kinds | None:
    """Of those with `least_size` events or more, numbered through all the copies. None if few are equal."""
    if sum(c.n_sequences for c in copies) < 2 or sum(c.n_events for c in copies) < _LEAST_EVENTS:
        return None
    in_use = np.any([copy.columns_in_use() for copy in copies], axis=0)
    found = _kinds([Part(*copy.arrays(in_use)) for copy in copies], weights, least_size, budget)
    return found[0] if found else None


def _is_flat(db: Database, budget: Budget) -> bool:
    """Whether each transaction has one event."""
    starts, stops = db.transaction_offsets[:-1], db.transaction_offsets[1:]
    parts = list(blocks(0, len(starts), _LEAST_TO_SHARE))
    return len(starts) == len(db.items) and all(budget.map(lambda _, p: (starts[p] < stops[p]).all(), parts))


def _n_threads(n_events: int, budget: Budget) -> int:
    return min(budget.n_jobs, n_events // _LEAST_TO_SHARE + 1)


def _kinds(
    parts: list[Part], weights: Int32s | None, least_size: int, budget: Budget
) -> tuple[Kinds, Callable[[], Int32s]] | None:
    """Of `least_size` events or more, with a function for their items. None if nearly all stay, or none."""
    n_events = sum(int(part.bounds[-1] - part.bounds[0]) for part in parts)
    if not (table := _table(parts, weights, n_events, least_size, budget)):
        return None
    rows, found, lengths = table.found()
    found *= lengths >= least_size
    if not 0 < (n_left := int(lengths.sum(where=found > 0, dtype=np.int64))) < (1 - _LEAST_SAVING) * n_events:
        return None
    heavy = (found > 1).nonzero()[0]
    order = np.concatenate([heavy.take(ranked(found.take(heavy))), (found == 1).nonzero()[0]])
    return Kinds(rows.take(order), found.take(order), n_left), lambda: table.items_of(order, n_left)


def _table(
    parts: list[Part], weights: Int32s | None, n_events: int, least_size: int, budget: Budget
) -> Variants | None:
    """None if a sample shows that it would not pay, or if it does not fit."""
    shared, numbers = Parts(parts), range(len(parts))
    n_rows = likely = sum(len(part.bounds) - 1 for part in parts)
    room = budget.memory.room(2 * _VARIANT_BYTES * n_rows, 1) // _VARIANT_BYTES  # in variants
    is_ample = budget.memory.room(_AMPLE_BYTES * n_events, 1) == _AMPLE_BYTES * n_events

    def table_of(run: Sequence[int], weights: Int32s | None, gap: int = 1) -> Variants | None:
        own = sum(len(parts[number].bounds) - 1 for number in run)
        most = min(own if run[0] else n_rows, room)  # the first table takes in the others
        table = Variants(shared, most, min(own // gap, likely), budget.check)
        return table if all(table.add_part(number, weights, gap) for number in run) else None

    # The sample has 32 pairs if each sequence has a double.
    if (gap := math.isqrt(n_rows) // 8) > 3 and (sample := table_of(numbers, None, gap)):
        saving = _likely_saving(sample, gap, least_size, n_events)
        # A look-up costs about as much as mining an event.
        if saving < (_LEAST_SAVING * n_events + n_rows if is_ample else _LEAST_SAVING * n_events / 2):
            return None
        likely = n_rows * n_events // (n_events + 2 * saving)
    runs = np.array_split(numbers, min(len(parts), _n_threads(n_events, budget)) if room == 2 * n_rows else 1)
    table, *others = budget.map(lambda _, run: table_of(run.tolist(), weights), runs)
    return table if table and all(other and table.add_variants(other) for other in others) else None


def _likely_saving(sample: Variants, gap: int, least_size: int, n_events: int) -> int:
    """In events; too high where kinds are large. The sample has one pair in `gap` squared."""
    _, found, lengths = sample.found()
    found = found.astype(np.int64)
    spared = np.where((found > 2) | (lengths < least_size), found, gap * (found == 2))
    unknown = abs(n_events - gap * int(found @ lengths))  # as with a few very long sequences
    return gap * int(spared @ lengths) + unknown
