"""Which rows of a table are events, and whose they are."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from gspx._util.arrays import Flags, Ints, offsets_of, rows_of, take_rows
from gspx._util.suggesting import MOST_SUGGESTIONS, suggestion
from gspx.errors import InputError
from gspx.model.coding import Coded, clean
from gspx.model.events import check_size
from gspx.model.labels import is_whole
from gspx.readers.baskets import basket
from gspx.readers.frames import Cells, SourceColumn, SourceTable, coded, columns_of
from gspx.readers.headers import OTHERS, name_key, telling_names
from gspx.readers.layout import Layout
from gspx.readers.times import joined


class Selection(NamedTuple):
    """The events of a table, in the order of its rows."""

    ids: Coded  # its values include the sequences that have no event
    items: Coded
    rows: Ints | None  # of each event; None if each row is one event
    times: Cells | None
    groups: list[Hashable] | None  # of each sequence
    skipped_rows: int
    repeated_headers: int  # among the skipped rows
    names: dict[str, str]  # of the column that plays each part, and the filter on the rows
    remarks: list[str]


class _Items(NamedTuple):
    cells: Coded
    rows: Ints | None = None  # of each cell; None if each row has one
    lists: Flags | None = None  # the rows that hold a list: even an empty one proves that its id exists
    steps: Ints | None = None  # in a wide table, the number of each cell's column


def select(table: SourceTable, layout: Layout, is_whole_log: bool = False) -> Selection:
    """Rows with no sequence id or no item are skipped and counted, whatever else they hold.

    Only the whole log suggests values: Spark keeps a remark if all partitions word it alike.
    """
    columns = _Columns(table, layout)
    ids, items, remarks = columns.ids(), columns.items(), list[str]()
    check_size(len(items.cells.codes), "events")

    def of_cells(flags: Flags) -> Flags:
        return flags if items.rows is None else flags[items.rows]

    if layout.wide and not telling_names(layout.columns):
        columns.check_wide_header()
    chosen = columns.chosen_rows(remarks, is_whole_log)
    headers = chosen & columns.repeated_headers()
    identified = chosen & ~ids.equals(None) & ~headers
    is_event = of_cells(identified) & ~items.cells.equals(None)
    for name, values in (layout.where or {}).items():
        if items.rows is not None and not layout.wide and columns.is_step(name):
            is_event &= _among(items.cells, values, layout.ignore_case)
    filled = is_event
    if items.rows is not None:
        filled = np.bincount(items.rows[is_event], minlength=len(chosen)) > 0
    members = filled if items.lists is None else filled | (identified & items.lists)
    skipped = int(np.count_nonzero(chosen) - np.count_nonzero(members))
    if table.left_out is not None:
        is_event = is_event & ~of_cells(table.left_out)

    ids = (ids if members.all() else ids.take(members)).ranked(layout.ignore_case, bool(members.all()))
    groups = None if layout.group is None else _groups(columns, layout.group, ids, members)
    cells, rows, steps = items.cells, items.rows, items.steps
    if not is_event.all():
        cells, rows = cells.take(is_event), is_event.nonzero()[0] if rows is None else rows[is_event]
        steps = None if steps is None else steps[is_event]
    if rows is not None:
        ids = ids.take(rows if members.all() else offsets_of(members).take(rows))
    times = columns.times(rows) if steps is None else Coded(steps, list(range(1, len(columns.steps) + 1)))
    cells = cells.ranked(layout.ignore_case, bool(is_event.all()))
    return Selection(ids, cells, rows, times, groups, skipped, int(headers.sum()), columns.names(), remarks)


class _Columns:
    """The columns that a layout names."""

    def __init__(self, table: SourceTable, layout: Layout) -> None:
        self._table, self._layout = table, layout
        found = columns_of(table.frame, layout.columns)
        self.named = dict(zip((name for name in layout.columns if name is not OTHERS), found, strict=False))
        if layout.wide:
            others = [*layout.id_columns, *layout.group_columns]
            self.steps = columns_of(table.frame, [*others, OTHERS])[len(others) :]
            if not self.steps:
                raise InputError("wide (--wide) needs a column for each step, and there is none")
        else:
            self.steps = [self.named[layout.item]]
        filters = [name for name in layout.where or () if not self.is_step(name)]
        for name in (*layout.id_columns, *layout.time_columns, *layout.group_columns, *filters):
            if self.named[name].rows is not None:
                raise InputError(f"the column {name!r} holds lists, which can serve only as items")
        self._cells: dict[int, Coded] = {}
        first = self.steps[0]
        self._height = len(self.cells(first).codes if first.lists is None else first.lists)

    def cells(self, column: SourceColumn) -> Coded:
        if id(column) not in self._cells:
            self._cells[id(column)] = self._without_missing(cleaned(column, self._table.from_text))
        return self._cells[id(column)]

    def _without_missing(self, cells: Coded) -> Coded:
        return _without(cells, self._layout.missing, self._layout.ignore_case)

    def is_step(self, name: Hashable) -> bool:
        return any(self.named[name].name == step.name for step in self.steps)

    def ids(self) -> Coded:
        if self._layout.id_columns:
            return self.cells(self.named[self._layout.sequence])
        if self._layout.wide:
            return Coded(np.arange(self._height), list(range(self._height)))
        return Coded(np.zeros(self._height, np.int32), [0])

    def items(self) -> _Items:
        parts = [self._items_of(column) for column in self.steps]
        if not self._layout.wide:
            return parts[0]
        starts = offsets_of(np.array([len(part.cells.values) for part in parts]))
        codes = [part.cells.codes + start for part, start in zip(parts, starts[:-1], strict=True)]
        return _Items(
            Coded(np.concatenate(codes), [value for part in parts for value in part.cells.values]),
            np.concatenate([np.arange(self._height) if part.rows is None else part.rows for part in parts]),
            np.ones(self._height, bool),
            np.arange(len(parts)).repeat(list(map(len, codes))),
        )

    def _items_of(self, column: SourceColumn) -> _Items:
        cells, mark = self.cells(column), self._layout.split
        if mark is None:
            return _Items(cells, column.rows, column.lists)
        baskets = [basket(value, mark) if isinstance(value, str) else [value] for value in cells.values]
        places, offsets = take_rows(offsets_of(np.fromiter(map(len, baskets), np.int64)), cells.codes)
        parts = Coded(places, [part for held in baskets for part in held])
        rows = rows_of(offsets) if column.rows is None else column.rows[rows_of(offsets)]
        return _Items(self._without_missing(parts.cleaned()), rows, np.ones(self._height, bool))

    def times(self, rows: Ints | None) -> Cells | None:
        parts = []
        for column in map(self.named.__getitem__, self._layout.time_columns):
            cells = column.cells
            if self._layout.missing and isinstance(cells, Coded):
                cells = self.cells(column)
            elif self._layout.missing and not isinstance(cells, Coded) and not cells.dtype.is_temporal():
                cells = pl.select(
                    pl.when(pl.Series(~self.cells(column).equals(None))).then(cells)
                ).to_series()
            if rows is not None:
                cells = cells.take(rows) if isinstance(cells, Coded) else cells.gather(rows)
            parts.append(cells)
        return joined(parts) if len(parts) > 1 else next(iter(parts), None)

    def chosen_rows(self, remarks: list[str], suggests: bool) -> Flags:
        """A row with a basket has each of its items."""
        chosen, fold = np.ones(self._height, bool), self._layout.ignore_case
        for name, values in (self._layout.where or {}).items():
            column = self.named[name]
            cells, rows, *_ = self._items_of(column) if self.is_step(name) else _Items(self.cells(column))
            found = _among(cells, values, fold)
            chosen &= found if rows is None else np.bincount(rows[found], minlength=self._height) > 0
            present = {_spelled(value, fold) for value in cells.values}
            absent = [value for value in values if _spelled(value, fold) not in present]
            known = cells.values if suggests and len(absent) <= MOST_SUGGESTIONS else ()
            remarks += [f"no row has {v!r:.60} in the column {name!r}{suggestion(v, known)}" for v in absent]
        return chosen

    def check_wide_header(self) -> None:
        """With no name to find it by, the header may be the first sequence. Steps may be numbered."""
        names = [str(column.name) for column in self.steps]
        numbered = all(map(str.isdecimal, names)) and (np.diff(list(map(float, names))) == 1).all()
        if self._table.source.get("header", "none") == "none" or numbered:
            return
        steps, words = list(map(self.cells, self.steps)), {*names, *self._table.header}
        again = np.logical_and.reduce([cells.equals(name) for cells, name in zip(steps, names, strict=True)])
        for cells in steps:
            if (found := cells.among(words) & ~again).any():
                row = int(found.argmax())
                raise InputError(
                    f"{cells.values[cells.codes[row]]!r:.60} stands in the header and is an item in "
                    f"{self._table.place(row)}: if the first row is a sequence, set header=False "
                    "(--no-header); if not, rename the column"
                )

    def repeated_headers(self) -> Flags:
        beside = [self.named[name] for name in (*self._layout.id_columns, *self._layout.time_columns)]
        columns = [column for column in (self.steps[0], *beside, *self.steps[1:]) if column.rows is None][:2]
        if not self._table.header or not columns:
            return np.zeros(self._height, bool)
        return repeated_headers(self._table, [(column.name, self.cells(column)) for column in columns])

    def names(self) -> dict[str, str]:
        layout = self._layout
        parts = {
            "sequence": layout.id_columns,
            "item": [] if layout.wide else [layout.item],
            "time": layout.time_columns,
            "group": layout.group_columns,
        }
        names = {part: " and ".join(str(self.named[name].name) for name in parts[part]) for part in parts}
        if layout.wide:
            names["step columns"] = f"{self.steps[0].name} to {self.steps[-1].name}"
        names["where"] = " and ".join(
            f"{self.named[name].name} = {_some(list(values))}"
            for name, values in (layout.where or {}).items()
        )
        return {part: name for part, name in names.items() if name}


def cleaned(column: SourceColumn, from_text: bool, missing: Iterable[Any] | None = None) -> Coded:
    """The cells, with None for those that are blank or stand for a blank."""
    cells = coded(column.cells)
    return _without(cells.cleaned() if from_text else cells.without_blanks(), missing)


def repeated_headers(table: SourceTable, columns: Sequence[tuple[Hashable, Coded]]) -> Flags:
    """The rows where one or two columns hold their own names, as in files that were joined end to end."""
    (name, cells), *_ = columns
    if len(columns) == 1:
        return cells.among({name}.intersection(table.header))  # a lone cell proves little unless it is exact
    keys = set(map(name_key, table.header))
    initials = {text[:1].casefold() for text in (*keys, *table.header)}
    flags, own = np.ones(len(cells.codes), bool), np.ones(len(cells.codes), bool)
    for name, cells in columns:
        texts = (value for value in cells.values if type(value) is str and value[:1].casefold() in initials)
        if not (names := {text for text in texts if name_key(text) in keys}):
            return np.zeros_like(flags)
        flags &= cells.among(names)
        own &= cells.among({text for text in names if name_key(text) == name_key(name)})
    for row in (flags & ~own).nonzero()[0].tolist():
        found = {name_key(cells.values[cells.codes[row]]) for _, cells in columns}
        if len(found) > 1 and min(map(len, found)) > 1:
            raise InputError(
                f"{table.place(row)} repeats the header with the columns in another order: "
                "read the parts as separate files"
            )
    return own


def _some(values: list[Any], most: int = 10) -> str:
    texts = sorted(map(str, values))
    return " or ".join(texts[:most] + [f"{len(texts) - most:,} more"] * (len(texts) > most))


def _without(cells: Coded, missing: Iterable[Any] | None, ignore_case: bool = False) -> Coded:
    blanks = {_spelled(value, ignore_case) for value in missing or ()}
    return cells.mapped(lambda v: None if _spelled(v, ignore_case) in blanks else v) if blanks else cells


def _among(cells: Coded, values: Iterable[Any], ignore_case: bool) -> Flags:
    wanted = {_spelled(value, ignore_case) for value in values}
    return cells.mapped(lambda value: _spelled(value, ignore_case)).among(wanted)


def _spelled(value: Any, ignore_case: bool) -> str:
    """A value as a user would type it, so that 7, 7.0 and "7" match."""
    if is_whole(value):
        return str(int(value))
    text = "" if value is None else clean(str(value))
    return text.casefold() if ignore_case or text in ("True", "False", "TRUE", "FALSE") else text


def _groups(columns: _Columns, name: Hashable, ids: Coded, members: Flags) -> list[Hashable]:
    """The one value of each sequence. Case attributes are often filled in on just one of its rows."""
    groups = columns.cells(columns.named[name]).take(members)
    filled = ~groups.equals(None)
    groups, sequences = groups.take(filled).ranked(), ids.codes[filled]
    chosen = np.full(len(ids.values), -1)
    chosen[sequences] = groups.codes
    differs = chosen[sequences] != groups.codes
    if differs.any():
        row = differs.argmax()
        first, second = groups.values[groups.codes[row]], groups.values[chosen[sequences[row]]]
        raise InputError(
            f"sequence {ids.values[sequences[row]]!r} has both {first!r} and {second!r} in the column "
            f"{name!r}: a group column needs one value for each sequence"
        )
    if (chosen < 0).any():
        raise InputError(
            f"sequence {ids.values[chosen.argmin()]!r} has no value in the column {name!r}: "
            "give it a group, or drop its rows"
        )
    return [groups.values[code] for code in chosen.tolist()]
