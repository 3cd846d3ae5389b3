"""A Database as tables: its events, its distinct sequences, and how long each sequence lasts."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gspx._util.arrays import Ints, lengths_of, offsets_of, rows_of
from gspx._util.text import pattern_text
from gspx.data.canonical import variant_numbers
from gspx.data.database import Database
from gspx.data.shaping import SESSIONS, item_sets, was_shaped
from gspx.model.coding import Coded, code_values
from gspx.model.events import Events
from gspx.tables.columns import Column, Columns, Labels, Lists, Numbers, Times, typed_names
from gspx.tables.figures import Lengths
from gspx.tables.spelling import Elements
from gspx.tables.tabular import Table

if TYPE_CHECKING:
    import polars as pl


class Variant(NamedTuple):
    elements: Elements
    count: int  # type: ignore[assignment]


class Variants(Table[Variant]):
    """Each distinct whole sequence, whatever its times: the commonest first, then the shortest.

    If the data has times, `duration` is the median of those of its sequences.
    """

    row_type = Variant

    def shown(self) -> list[str]:
        return [name for name in ("count", "share", "length", "duration", "variant") if name in self._columns]


class Duration(NamedTuple):
    sequence: Hashable  # the user's id
    duration: Any
    length: int  # in transactions


class Durations(Table[Duration]):
    """The longest first. Without times, a duration counts steps."""

    row_type = Duration

    def by_id(self) -> dict[Hashable, Any]:
        return {row.sequence: row.duration for row in self}


def event_table(db: Database) -> Table[Any]:
    sequences = rows_of(db.transaction_offsets.take(db.sequence_offsets))
    columns: Columns = {
        "sequence": Labels(sequences, db.ids),
        "time": Times(db.ticks.repeat(lengths_of(db.transaction_offsets)), db.clock),
        "item": Labels(db.items, db.labels),
    }

    def by_sequence(values: Sequence[Hashable]) -> Labels:
        codes, distinct = code_values(values)
        return Labels(codes.take(sequences), distinct)

    if len(db) and was_shaped(db.source, SESSIONS):
        # A frame would take a pair for a list, so the id is a text, with its parts beside it.
        ids: Any = db.ids
        names, numbers = zip(*ids, strict=True)
        columns["sequence"] = Labels(sequences, typed_names(ids))
        columns["id"], columns["session"] = by_sequence(names), Numbers(np.take(numbers, sequences))
    if db.groups is not None:
        columns["group"] = by_sequence(db.groups)
    return Table(columns, len(sequences))


def variants_of(db: Database) -> Variants:
    (codes, labels), starts = Coded(db.items, list(db.labels)).ranked(), db.sequence_offsets
    items, offsets = item_sets(Events(codes.astype(np.int32), db.transaction_offsets, starts, labels))
    numbers = variant_numbers(Database(Events(items, offsets, starts, labels)), timed=False)
    _, rows, counts = np.unique(numbers, return_index=True, return_counts=True)
    lengths = lengths_of(starts).take(rows)
    order = np.lexsort((lengths, -counts))
    sequences = Lists(Lists(Labels(items, labels), offsets), starts).take(rows.take(order))
    columns: Columns = {
        "variant": _Texts(sequences),
        "elements": _Elements(sequences),
        "count": Numbers(counts.take(order)),
        "share": Numbers(counts.take(order) / len(db), ".1%"),
        "length": Numbers(lengths.take(order)),
    }
    if db.times is not None:
        spans = _spans(db)
        medians = spans.take(np.lexsort((spans, numbers))).take(offsets_of(counts)[:-1] + (counts - 1) // 2)
        columns["duration"] = Lengths.of(medians.take(order), np.ones(len(rows), bool), db.clock)
    return Variants(columns, len(rows))


def durations_of(db: Database) -> Durations:
    spans = _spans(db)
    order = np.argsort(~spans, kind="stable")
    columns: Columns = {
        "sequence": Labels(order, db.ids),
        "duration": Lengths.of(spans.take(order), np.ones(len(db), bool), db.clock),
        "length": Numbers(lengths_of(db.sequence_offsets).take(order)),
    }
    return Durations(columns, len(db))


def _spans(db: Database) -> NDArray[np.uint64]:
    """In ticks; 0 for an empty sequence. Two times may be more than 2**63 apart."""
    starts, stops, ticks = db.sequence_offsets[:-1], db.sequence_offsets[1:], db.ticks
    spans, filled = np.zeros(len(db), np.int64), starts < stops
    spans[filled] = ticks[stops[filled] - 1] - ticks[starts[filled]]
    return spans.view(np.uint64)


@dataclass(frozen=True)
class _Elements(Column):
    """Unlike a pattern, a sequence may be empty or have empty transactions."""

    sequences: Lists
    is_nested = True

    def take(self, rows: Ints) -> Self:
        return replace(self, sequences=self.sequences.take(rows))

    def tolist(self) -> list[Any]:
        return self.sequences.tolist()

    def to_polars(self) -> "pl.Series":
        return self.sequences.to_polars()


class _Texts(_Elements):
    is_nested = False

    def tolist(self) -> list[Any]:
        return [pattern_text(elements) if elements else "" for elements in super().tolist()]

    def to_polars(self) -> "pl.Series":
        import polars as pl

        return pl.Series(self.tolist(), dtype=pl.String)
