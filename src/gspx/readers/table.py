"""Events from a table with a row for each event, or for each list of items. Every table comes this way."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import polars as pl

from gspx.arrays import Flags, Int64s, Ints, offsets_of
from gspx.clock import Clock
from gspx.errors import InputError
from gspx.readers.coding import Coded
from gspx.readers.events import Events, check_size
from gspx.readers.frames import Column, Table, coded, columns_of
from gspx.readers.times import BadTime, read_times


@dataclass(frozen=True)
class Roles:
    """The name of the column that plays each part."""

    sequence: Hashable
    item: Hashable
    time: Hashable = None
    group: Hashable = None

    def named(self) -> dict[str, Hashable]:
        needed = ("sequence", "item")
        return {role: name for role, name in vars(self).items() if name is not None or role in needed}


def from_table(table: Table, roles: Roles, time_format: str | None = None, ties: str = "merge") -> Events:
    """Rows with no sequence id or no item are skipped and counted, whatever else they hold."""
    if time_format is not None and roles.time is None:
        raise InputError("time_format (--time-format) needs a time column: name one with time (--time)")
    columns = _columns(table, roles)
    source = {**table.source, **{role: str(column.name) for role, column in columns.items()}}
    ids, items = (coded(columns[role].cells).cleaned(table.typed) for role in ("sequence", "item"))
    check_size(len(items.codes), "events")
    row_count = len(ids.codes)
    ids, items, rows = _events_only(ids, items, columns["item"].rows)
    skipped = 0 if rows is None else row_count - int(np.count_nonzero(_changes(rows)))
    ids, items = ids.ranked(), items.ranked()

    ticks, clock = None, Clock()
    if "time" in columns:
        try:
            ticks, clock, layout = read_times(columns["time"].cells, rows, time_format)
        except BadTime as error:
            place = table.place(error.index if rows is None else int(rows[error.index]))
            raise InputError(f"{place}, column {columns['time'].name!r}: {error}") from None
        if layout:
            source["time format"] = layout
    groups = _groups(columns["group"], table, ids, rows) if "group" in columns else None

    codes: Ints
    if ticks is not None and ties == "merge":
        sequences, ticks, codes = _sorted([ids.codes, ticks, items.codes])
        opens = _changes(sequences) | _changes(ticks)
        fresh = opens | _changes(codes)
        if not fresh.all():
            kept = fresh.nonzero()[0]
            sequences, ticks, codes, opens = sequences[kept], ticks[kept], codes[kept], opens[kept]
    else:
        keys = [ids.codes] if ticks is None else [ids.codes, ticks]
        sequences, *_, order = _sorted([*keys, np.arange(len(ids.codes))])
        codes, ticks = items.codes.take(order), None if ticks is None else ticks.take(order)
        opens = _changes(order if rows is None else rows.take(order))
    starts = opens.nonzero()[0]
    return Events(
        items=codes.astype(np.int32),
        transaction_offsets=np.append(starts, len(codes)),
        sequence_offsets=offsets_of(np.bincount(sequences.take(starts), minlength=len(ids.values))),
        labels=items.values,
        times=None if ticks is None else ticks.take(starts),
        clock=clock,
        ids=ids.values,
        groups=groups,
        skipped_rows=skipped,
        source=source,
    )


def _columns(table: Table, roles: Roles) -> dict[str, Column]:
    named = roles.named()
    columns = dict(zip(named, columns_of(table.frame, list(named.values())), strict=True))
    for role, column in columns.items():
        if role != "item" and column.rows is not None:
            raise InputError(f"the {role} column {column.name!r} holds lists: only the item column may")
    return columns


def _events_only(ids: Coded, items: Coded, rows: Ints | None) -> tuple[Coded, Coded, Ints | None]:
    """The id, item and row of each event. The rows are None if each row is one event."""
    if rows is not None:
        ids = ids.take(rows)
    missing = ids.missing() | items.missing()
    if not missing.any():
        return ids, items, rows
    kept = (~missing).nonzero()[0]
    return ids.take(kept), items.take(kept), kept if rows is None else rows[kept]


def _groups(column: Column, table: Table, ids: Coded, rows: Ints | None) -> list[Hashable]:
    """The one value of each sequence. Case attributes are often filled in on just one of its rows."""
    groups = coded(column.cells).cleaned(table.typed)
    groups = groups if rows is None else groups.take(rows)
    filled = ~groups.missing()
    groups, sequences = groups.take(filled).ranked(), ids.codes[filled]
    chosen = np.full(len(ids.values), -1)
    chosen[sequences] = groups.codes
    differs = chosen[sequences] != groups.codes
    if differs.any():
        event = differs.argmax()
        first, second = groups.values[groups.codes[event]], groups.values[chosen[sequences[event]]]
        raise InputError(
            f"sequence {ids.values[sequences[event]]!r} has both {first!r} and {second!r} in the column "
            f"{column.name!r}: a group column needs one value for each sequence"
        )
    if (chosen < 0).any():
        raise InputError(
            f"sequence {ids.values[chosen.argmin()]!r} has no value in the column {column.name!r}: "
            "give it a group, or drop its rows"
        )
    return [groups.values[code] for code in chosen.tolist()]


def _changes(values: Ints) -> Flags:
    """Where a run of equal values starts."""
    changes = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=changes[1:])
    return changes


def _sorted(columns: list[Ints]) -> list[Int64s]:
    """Sort rows by each column in turn. Rows packed into one word each sort several times as fast."""
    if not len(columns[0]):
        return [column.astype(np.int64) for column in columns]
    lows = [int(column.min()) for column in columns]
    widths = [(int(column.max()) - low).bit_length() for column, low in zip(columns, lows, strict=True)]
    if sum(widths) > 63:
        frame = pl.DataFrame({str(number): column for number, column in enumerate(columns)})
        return [series.cast(pl.Int64).to_numpy() for series in frame.sort(frame.columns)]
    keys = np.zeros(len(columns[0]), np.int64)
    for column, low, width in zip(columns, lows, widths, strict=True):
        keys <<= width
        keys += column
        if low:
            keys -= low
    keys.sort()
    unpacked = []
    for low, width in zip(lows[::-1], widths[::-1], strict=True):
        values = keys & ((1 << width) - 1)
        if low:
            values += low
        unpacked.append(values)
        keys >>= width
    return unpacked[::-1]
