"""Equal sequences are counted once, with a weight.

They are sought twice: in a Database, so that its copies are read only once, and in the kernels' copy of it,
which has lost the rare items and the exact times.
"""

import functools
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

_LEAST_EVENTS = 2000
_LEAST_TO_SHARE = 1 << 20  # events for each thread, whose table must then be added to the first
_TABLE_BYTES = 128  # for each sequence, at most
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
    items: Callable[[], Int32s]


def distinct(db: Database, limits: TimeLimits, budget: Budget) -> tuple[Database, Int32s | None]:
    """A Database with one sequence of each kind, and their weights. The same one if few are equal."""
    if not _is_possible(len(db), len(db.items), budget):
        return db, None
    offsets, starts, is_flat = db.transaction_offsets, db.sequence_offsets, _is_flat(db, budget)
    times = db.times if any(limit is not None for limit in limits) else None
    columns: list[Ints] = [column for column in (None if is_flat else offsets, times) if column is not None]
    bounds = starts if is_flat else offsets.take(starts)
    cuts = (slice(c.start, c.stop + 1) for c in even_slices(bounds, _n_threads(len(db.items), budget)))
    kinds = _kinds([Part(db.items, bounds[cut], starts[cut], columns) for cut in cuts], None, 0, budget)
    if not kinds:
        return db, None
    lengths = starts[1:].take(kinds.rows) - starts.take(kinds.rows)
    size = 4 * kinds.n_events + 8 * len(columns) * int(lengths.sum()) + 12 * len(lengths)
    if budget.memory.room(size, 1 / 8) < size:
        return db, None
    budget.memory.hold("the distinct sequences", size)
    transactions = take_rows(starts, kinds.rows)[0] if columns else kinds.rows[:0]
    if is_flat:
        offsets = offsets[: kinds.n_events + 1]
    else:
        offsets = offsets_of(offsets[1:].take(transactions) - offsets.take(transactions))
    times = None if times is None else times.take(transactions)
    events = Events(kinds.items(), offsets, offsets_of(lengths), db.labels, times, db.clock)
    return Database(events, "order"), kinds.weights


def kinds_among(
    copies: list[Sequences], weights: Int32s | None, least_size: int, budget: Budget
) -> Kinds | None:
    """Of those with `least_size` events or more, numbered through all the copies. None if few are equal."""
    if not _is_possible(sum(c.n_sequences for c in copies), sum(c.n_events for c in copies), budget):
        return None
    in_use = np.any([copy.columns_in_use() for copy in copies], axis=0)
    return _kinds([Part(*copy.arrays(in_use)) for copy in copies], weights, least_size, budget)


def _is_possible(n_sequences: int, n_events: int, budget: Budget) -> bool:
    size = _TABLE_BYTES * n_sequences
    return n_sequences > 1 and n_events >= _LEAST_EVENTS and budget.memory.room(size, 1) >= size


def _is_flat(db: Database, budget: Budget) -> bool:
    """Whether each transaction has one event."""
    starts, stops = db.transaction_offsets[:-1], db.transaction_offsets[1:]
    parts = list(blocks(0, len(starts), _LEAST_TO_SHARE))
    return len(starts) == len(db.items) and all(budget.map(lambda _, p: (starts[p] < stops[p]).all(), parts))


def _n_threads(n_events: int, budget: Budget) -> int:
    return min(budget.n_jobs, n_events // _LEAST_TO_SHARE + 1)


def _kinds(parts: list[Part], weights: Int32s | None, least_size: int, budget: Budget) -> Kinds | None:
    """Of `least_size` events or more. None if that leaves nearly all events, or none."""
    shared, sizes = Parts(parts), [len(part.bounds) - 1 for part in parts]
    n_events = sum(int(part.bounds[-1] - part.bounds[0]) for part in parts)
    n_rows = likely = sum(sizes)

    def table_of(numbers: Sequence[int], weights: Int32s | None, gap: int = 1) -> Variants:
        own = sum(sizes[number] for number in numbers)
        table = Variants(shared, own if numbers[0] else n_rows, min(own // gap, likely), budget.check)
        for number in numbers:
            table.add_part(number, weights, gap)
        return table

    if (gap := math.isqrt(n_rows) // 8) > 3:  # the sample has 32 pairs if each sequence has a double
        saving = _likely_saving(table_of(range(len(parts)), None, gap), gap, least_size)
        if saving < _LEAST_SAVING * n_events + n_rows:  # a look-up costs about as much as mining an event
            return None
        likely = n_rows * n_events // (n_events + 2 * saving)
    runs = np.array_split(range(len(parts)), min(len(parts), _n_threads(n_events, budget)))
    table, *others = budget.map(lambda _, run: table_of(run.tolist(), weights), runs)
    while others:
        table.add_variants(others.pop(0))
    rows, found, lengths = table.found()
    found *= lengths >= least_size
    if not 0 < (n_left := int(lengths.sum(where=found > 0, dtype=np.int64))) < (1 - _LEAST_SAVING) * n_events:
        return None
    heavy = (found > 1).nonzero()[0]
    order = np.concatenate([heavy.take(ranked(found.take(heavy))), (found == 1).nonzero()[0]])
    return Kinds(
        rows.take(order), found.take(order), n_left, functools.partial(table.items_of, order, n_left)
    )


def _likely_saving(sample: Variants, gap: int, least_size: int) -> int:
    """In events; too high where kinds are large. The sample has one pair in `gap` squared."""
    _, found, lengths = sample.found()
    spared = np.where((found > 2) | (lengths < least_size), found, gap * (found == 2))
    return gap * int(spared.astype(np.int64) @ lengths)
