"""Events from a table with a row for each event, or for each list of items. Every table comes this way."""

from typing import Any

import numpy as np
import polars as pl

from gspx._util.arrays import Ints, offsets_of
from gspx.errors import InputError
from gspx.model.clock import Clock
from gspx.model.coding import Coded
from gspx.model.events import Events
from gspx.readers.frames import SourceTable
from gspx.readers.layout import Layout
from gspx.readers.runs import runs_of
from gspx.readers.selection import Selection, select
from gspx.readers.slips import check_digits, check_ids, holds_null_word, id_census, stray_blanks, warn_of
from gspx.readers.times import ParsedTimes, read_times


def from_frame(frame: Any, layout: Layout) -> Events:
    events = from_table(SourceTable(frame), layout)
    warn_of(events)
    return events


def from_table(table: SourceTable, layout: Layout, in_order: bool = True) -> Events:
    """`in_order` says that the files which make up the table are known to follow each other."""
    selection = select(table, layout, is_whole_log=True)
    if layout.missing is None:
        if holds_null_word(selection.ids.values):
            check_ids(id_census(selection.ids.values), layout.sequence)
        selection.remarks.extend(stray_blanks(selection.items.values))
    if layout.where and not selection.ids.values and not selection.skipped_rows:
        cause = next(iter(selection.remarks), "no row has all the values")
        remedy = "" if cause.endswith("?") else ": correct it"
        raise InputError(f"where (--where) keeps no row, as {cause}{remedy}")
    if layout.wide:
        _check_a_row_each(table, selection)
    elif not layout.time_columns and not in_order:
        _check_a_file_each(table, selection)
    return from_selection(table, selection, layout)


def from_selection(
    table: SourceTable, selection: Selection, layout: Layout, witnesses: pl.Series | None = None
) -> Events:
    """`witnesses` are times from the other parts of a log that is read in parts."""
    ids, items, rows = selection.ids, selection.items, selection.rows
    check_digits(ids.values, "id")
    check_digits(items.values, "item")
    source, remarks = {**table.source, **selection.names}, [*table.remarks, *selection.remarks]
    times = _times(table, selection, layout, witnesses)
    if times and times.layout:
        source["time format"] = times.layout
    if times and times.doubt:
        remarks.append(times.doubt)

    keys = [ids.codes] if times is None else [ids.codes, times.ticks]
    if times is None or layout.ties == "order":
        keys.append(np.arange(len(ids.codes)) if rows is None else rows)
    heads, offsets, codes = runs_of(keys, items.codes)
    if layout.time is False:
        times = None  # the steps of a wide table have given their order
    return Events(
        items=codes,
        transaction_offsets=offsets,
        sequence_offsets=offsets_of(np.bincount(heads[0], minlength=len(ids.values))),
        labels=items.values,
        times=None if times is None else heads[1],
        clock=Clock() if times is None else times.clock,
        ids=ids.values,
        groups=selection.groups,
        skipped_rows=selection.skipped_rows,
        repeated_headers=selection.repeated_headers,
        merged_events=len(items.codes) - len(codes),
        source=source,
        remarks=remarks,
    )


def _times(
    table: SourceTable, selection: Selection, layout: Layout, witnesses: pl.Series | None
) -> ParsedTimes | None:
    if layout.time_format is not None and not layout.time_columns:
        raise InputError("time_format (--time-format) needs a time column: name one with time (--time)")
    if selection.times is None:
        return None
    rows, column = selection.rows, selection.names.get("time", "")
    times = read_times(
        selection.times,
        layout.time_format,
        column,
        lambda event: table.place(event if rows is None else int(rows[event])),
        witnesses,
        table.has_order,
    )
    if len(layout.time_columns) > 1 and times.clock.kind == "number" and len(times.ticks):
        raise InputError(f"the columns {column!r} are not a date and a time of day: name one time column")
    # In a sheet, dates are the likelier reading of doubtful numbers; elsewhere they are only possible.
    if times.doubt and "sheet" in table.source:
        raise InputError(times.doubt)
    return times


def _first_to_stray(ids: Coded, parts: Ints) -> int | None:
    """The first event that lies in another part than the first event of its sequence."""
    first = np.zeros(len(ids.values), np.int64)
    first[ids.codes[::-1]] = parts[::-1]
    strays = first[ids.codes] != parts
    return int(strays.argmax()) if strays.any() else None


def _check_a_file_each(table: SourceTable, selection: Selection) -> None:
    rows = np.arange(len(selection.ids.codes)) if selection.rows is None else selection.rows
    if (event := _first_to_stray(selection.ids, np.searchsorted(table.starts, rows, "right"))) is not None:
        raise InputError(
            f"{table.place(int(rows[event]))} continues a sequence from another file, and the names of the "
            "files do not tell their order: name a time column (--time), or list the files in their order"
        )


def _check_a_row_each(table: SourceTable, selection: Selection) -> None:
    ids, rows = selection.ids, selection.rows
    assert rows is not None
    if (event := _first_to_stray(ids, rows)) is not None:
        raise InputError(
            f"{table.place(int(rows[event]))} repeats the id {ids.values[ids.codes[event]]!r:.60}, "
            "but with wide (--wide) each row is a sequence: give each its own id, or leave out sequence"
        )
