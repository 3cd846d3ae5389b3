"""`gspx.read`: a file as a `Database`."""

from collections.abc import Hashable

from gspx.database import Database, Ties
from gspx.readers.events import Events
from gspx.readers.files import FileLike, naming, open_file
from gspx.readers.formats import Content, FileOptions, identify, not_for, read_sequences, read_table

_XES_COLUMNS = {"sequence": "case:concept:name", "item": "concept:name", "time": "time:timestamp"}


def read(
    source: FileLike,
    *,
    sequence: str | None = None,
    time: str | None = None,
    item: str | None = None,
    group: str | None = None,
    format: str | None = None,
    time_format: str | None = None,
    ties: Ties = "merge",
    separator: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    item_names: bool = True,
) -> Database:
    """Read a path, standard input ("-") or a binary file object, gzipped or not.

    Tables (csv, tsv, parquet, xlsx, jsonl, json, xes) need the columns `sequence` and `item`; XES has
    defaults. Without `time`, the order of the rows is the order. `group` names a column with one value for
    each sequence. Sequence files (spmf, cspade, json, text) take no columns.

    `format` overrides the file's extension and content. `time_format` is a `strptime` pattern, or one of
    "epoch", "epoch-ms", "epoch-us", "epoch-ns", "excel", "decimal-point" and "decimal-comma".
    `ties="order"` keeps events of equal time apart. `item_names=False` keeps the numbers of an SPMF
    file that has `@ITEM` names.
    """
    file = open_file(source)
    columns: dict[str, Hashable] = {"sequence": sequence, "item": item, "time": time, "group": group}
    given = [name for name, value in {**columns, "time_format": time_format}.items() if value is not None]
    options = FileOptions(format, separator, sheet, encoding, None if item_names else False)
    with naming(file.name):
        content = identify(file, options, table=bool(given))
        if content.is_table:
            return Database(_table_events(content, columns, time_format, ties), ties)
        if given:
            raise not_for(given[0], content.format)
        events = read_sequences(content)
        if ties == "order" and events.times is None:
            raise not_for("ties", content.format)
        return Database(events, ties)


def _table_events(
    content: Content, columns: dict[str, Hashable], time_format: str | None, ties: Ties
) -> Events:
    from gspx.readers.table import Roles, from_table  # polars is slow to import

    table = read_table(content, list(Roles(**columns).named().values()))
    if content.format == "xes":
        defaults = {role: name for role, name in _XES_COLUMNS.items() if name in table.frame.columns}
        columns = {role: name or defaults.get(role) for role, name in columns.items()}
    return from_table(table, Roles(**columns), time_format, ties)
