"""A Spark event log as shards. Each partition is read by the code that reads a frame."""

import dataclasses
from collections import Counter
from contextlib import ExitStack
from typing import NamedTuple

import polars as pl
from pyspark.sql import DataFrame
from pyspark.sql.types import FractionalType, IntegralType, StringType

from gspx.data.database import Database
from gspx.errors import InputError, warn
from gspx.options.budget import Budget
from gspx.readers.frames import SourceTable
from gspx.readers.layout import Layout
from gspx.readers.selection import Selection, select
from gspx.readers.slips import check_ids, id_census
from gspx.readers.table import from_selection
from gspx.readers.times import read_times
from gspx.spark import tables
from gspx.spark.shards import Shards
from gspx.spark.times import witnesses_of


class _Evidence(NamedTuple):
    """What no partition can settle alone."""

    ids: Counter[str | int]
    witnesses: pl.Series
    remarks: set[str]  # that hold for every partition

    def joined(self, other: "_Evidence") -> "_Evidence":
        witnesses = witnesses_of(pl.concat([self.witnesses, other.witnesses]))
        return _Evidence(self.ids + other.ids, witnesses, self.remarks & other.remarks)


def check_layout(layout: Layout) -> None:
    if layout.wide or layout.ignore_case or layout.sequence is False:
        raise InputError(
            "Spark takes a row for each event, with its id as it is to be compared: "
            "leave out wide, ignore_case and sequence=False"
        )
    if layout.sequence is None or layout.item is None:
        raise InputError("Spark reads an event log: name its columns with --sequence, --time and --item")
    if not layout.time_columns:
        raise InputError("rows have no order in Spark: name a column that orders them with time (--time)")
    if layout.ties != "merge":
        raise InputError(
            f'rows have no order in Spark, so ties must be "merge", not {layout.ties!r:.60}: '
            "for an order among equal times, give a time column that has it"
        )


def encode_log(
    frame: DataFrame, layout: Layout, partitions: int | None, budget: Budget, held: ExitStack
) -> Shards:
    """A `Database` for each partition, with all the events of its sequences."""
    frame, fields = tables.select(frame, layout.columns)
    kinds = {}
    for wanted, field in zip(layout.columns, fields, strict=True):
        if wanted == layout.item:
            depths, expected = [0, 1], "plain texts or numbers, or arrays of them"
        else:
            depths = [0]
            expected = (
                "numbers, dates or datetimes" if wanted in layout.time_columns else "plain texts or numbers"
            )
        kinds[wanted] = tables.value_type(field, depths, expected)
    rows, witnesses = tables.partitioned(frame, partitions), None
    time_kind = kinds[layout.time_columns[0]]
    open_times = len(layout.time_columns) > 1 or isinstance(time_kind, StringType | FractionalType)
    open_times |= layout.time_format is None and isinstance(time_kind, IntegralType)  # they might be dates
    if open_times or layout.where or isinstance(kinds[layout.sequence], StringType):
        rows, evidence = rows.cached(
            lambda table: [(0, _evidence(table, layout))], budget, held, _Evidence.joined
        )
        witnesses = _settle(evidence[0], layout) if evidence else None
    return rows.flat_map(lambda table: [_encode(table, layout, witnesses)])


def _evidence(frame: pl.DataFrame, layout: Layout) -> _Evidence:
    selection = _selected(frame, layout)[1]
    assert isinstance(selection.times, pl.Series)
    return _Evidence(id_census(selection.ids.values), witnesses_of(selection.times), {*selection.remarks})


def _settle(whole: _Evidence, layout: Layout) -> pl.Series:
    """Check the ids, say what is doubtful, and give the witnesses of the times."""
    if layout.missing is None:
        check_ids(whole.ids, layout.sequence)
    column = " and ".join(map(str, layout.time_columns))
    doubt = read_times(whole.witnesses.clear(), layout.time_format, column, str, whole.witnesses).doubt
    for remark in filter(None, [*sorted(whole.remarks), doubt]):
        warn(remark)
    return whole.witnesses


def _selected(frame: pl.DataFrame, layout: Layout) -> tuple[SourceTable, Selection]:
    named = frame.rename(dict(zip(frame.columns, map(str, layout.columns), strict=True)))
    table = SourceTable(named, lambda row: f"sequence {frame[row, 0]!r:.60}", has_order=False)
    return table, select(table, layout)


def _encode(frame: pl.DataFrame, layout: Layout, witnesses: pl.Series | None) -> Database:
    events = from_selection(*_selected(frame, layout), layout, witnesses)
    # Counting needs no ids, and a shard is unpickled in every round.
    return Database(dataclasses.replace(events, ids=None))
