"""A Spark frame with a row for each sequence, as MLlib takes it, as shards."""

import re
from collections.abc import Iterator
from contextlib import ExitStack

import numpy as np
import polars as pl
from pyspark.sql import DataFrame
from pyspark.sql.types import DataType, FractionalType, StringType

from gspx._util.arrays import Int64s, balanced_slices, lengths_of, offsets_of
from gspx.data.database import Database
from gspx.errors import InputError
from gspx.model.clock import Clock
from gspx.model.events import Events
from gspx.options.budget import Budget
from gspx.readers.frames import coded
from gspx.readers.times import read_times
from gspx.spark import tables
from gspx.spark.shards import Shards
from gspx.spark.times import witnesses_of

_SEQUENCE, _TIMES = "01"  # the columns of a partition


def encode_sequences(
    frame: DataFrame, sequence: str, times: str | None, shard_size: int, budget: Budget, held: ExitStack
) -> tuple[Shards, DataType]:
    """The shards, of about `shard_size` items and delimiters at most, and the type of the items.

    A row whose sequence is null is left out. An empty sequence counts.
    """
    frame, fields = tables.select(frame, [sequence] if times is None else [sequence, times])
    names = [field.name for field in fields]
    items = tables.value_type(fields[0], [2], "an array of arrays of plain texts or numbers")
    if times is not None:
        time_type = tables.value_type(fields[1], [1], "an array of numbers, dates or datetimes")
    rows, witnesses = tables.partitioned(frame.where(f"`{_SEQUENCE}` IS NOT NULL"), None), None
    if times is not None and isinstance(time_type, StringType | FractionalType):
        rows, totals = rows.cached(
            lambda table: [(0, witnesses_of(_flat(table[_TIMES])[0]))],
            budget,
            held,
            add=lambda one, other: witnesses_of(pl.concat([one, other])),
        )
        witnesses = totals.get(0)
    return rows.flat_map(lambda table: _cut(_encode(table, names, witnesses), shard_size)), items


def _flat(lists: pl.Series) -> tuple[pl.Series, Int64s]:
    """The values of some lists, end to end, and where each list starts."""
    lengths = lists.list.len().fill_null(0).to_numpy()
    return pl.Series(lists.name, lists.to_arrow().flatten()), offsets_of(lengths)


def _encode(table: pl.DataFrame, names: list[str], witnesses: pl.Series | None) -> Database:
    name = names[0]
    transactions, sequence_offsets = _flat(table[_SEQUENCE])
    cells, transaction_offsets = _flat(transactions)
    items = coded(cells)
    if transactions.has_nulls() or items.equals(None).any():
        raise InputError(f"a sequence in the column {name!r} holds a null or NaN: drop it or give it a name")
    ticks, clock = None, Clock()
    if len(names) > 1:
        times, offsets = _flat(table[_TIMES])
        if not np.array_equal(offsets, sequence_offsets):
            raise InputError(f"the column {names[1]!r} needs one time for each item set in {name!r}")
        time_format = "number" if times.dtype.is_numeric() else None  # as in nested lists
        ticks, clock, *_ = read_times(times, time_format, names[1], lambda _: "a sequence", witnesses)
    codes, labels = items.ranked()
    events = Events(codes.astype(np.int32), transaction_offsets, sequence_offsets, labels, ticks, clock)
    try:
        return Database(events)
    except InputError as error:
        # Its number within a partition would tell the user nothing.
        raise InputError(re.sub(r"sequence \d+", "a sequence", str(error))) from None


def _cut(db: Database, size: int) -> Iterator[Database]:
    sizes = lengths_of(db.transaction_offsets[db.sequence_offsets] + db.sequence_offsets) + 1
    parts = balanced_slices(sizes, 1, 1, size)
    for part in parts:
        yield db if len(parts) == 1 else db.take(np.arange(part.start, part.stop))
