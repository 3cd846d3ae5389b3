"""Columns out of pandas, polars, Arrow and DuckDB frames."""

import re
import sys
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import polars as pl

from gspx._util.arrays import Flags, Ints
from gspx._util.forks import check_polars
from gspx.errors import InputError
from gspx.model.coding import Coded, code_close_integers, code_integers, code_values
from gspx.readers.files import first_line
from gspx.readers.headers import find_columns
from gspx.readers.nested import TRANSACTION_TYPES

Cells: TypeAlias = pl.Series | Coded
POLARS_ERRORS = (pl.exceptions.PolarsError, pl.exceptions.PanicException)
_NUMERAL = re.compile("0|[1-9][0-9]{0,17}")
_LONG = 100_000  # rows


class SourceColumn(NamedTuple):
    name: Hashable
    cells: Cells
    rows: Ints | None = None  # if rows hold lists: the row of each cell; an empty list gives a missing cell
    lists: Flags | None = None  # if rows hold lists: which of them do


def _frame_row(row: int) -> str:
    return f"row {row} (counting from 0)"


@dataclass(frozen=True)
class SourceTable:
    """A frame, and what its reader knows about it."""

    frame: Any
    place: Callable[[int], str] = _frame_row  # where the user finds a row
    from_text: bool = False  # its texts are cells of a text file or a sheet, which need cleaning
    source: Mapping[str, str] = field(default_factory=dict)
    header: Sequence[str] = ()  # the names of all columns, if they stood in a row that might come again
    left_out: Flags | None = None  # rows that belong to their sequence and count as no event
    remarks: Sequence[str] = ()
    starts: Sequence[int] = (0,)  # the first row of each file
    has_order: bool = True  # on a cluster, rows have none


def columns_of(frame: Any, wanted: Sequence[Hashable]) -> list[SourceColumn]:
    check_polars()
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(frame, pandas.DataFrame):
        return [_from_pandas(frame.iloc[:, place]) for place in find_columns(list(frame.columns), wanted)]
    if not isinstance(frame, pl.DataFrame):
        frame = _to_polars(frame, wanted)
    return [_from_polars(frame.to_series(place)) for place in find_columns(frame.columns, wanted)]


def coded(cells: Cells) -> Coded:
    if isinstance(cells, Coded):
        return cells
    if cells.dtype.is_float():
        cells = cells.fill_nan(None)
    if cells.has_nulls():
        filled = coded(cells.drop_nulls()) if cells.null_count() < len(cells) else code_values([])
        padded = np.full(len(cells), len(filled.values), np.int32)
        padded[cells.is_not_null().to_numpy()] = filled.codes
        return Coded(padded, [*filled.values, None])
    if cells.dtype.is_integer() and "128" not in str(cells.dtype):
        return code_integers(cells.to_numpy())
    if cells.dtype in (pl.String, pl.Categorical, pl.Enum):
        codes, texts = code_texts(cells)
        return Coded(codes, texts.to_list())
    if cells.dtype.is_nested():
        raise InputError(f"the column {cells.name!r} holds {cells.dtype}: give it plain texts or numbers")
    try:
        return code_values(cells.to_list())
    except TypeError:
        raise _unhashable(cells.name) from None


def code_texts(cells: pl.Series) -> tuple[Ints, pl.Series]:
    """Codes for a column of texts with no nulls, and the distinct texts, in any order."""
    if (are_strings := cells.dtype == pl.String) and (numerals := _code_numerals(cells)):
        return numerals
    if are_strings:
        kind = pl.Categorical(pl.Categories.random())  # categories of its own keep the codes small
        if len(cells) > _LONG:  # streaming spreads it over the cores
            physical = (
                cells.to_frame().lazy().cast(kind).collect(engine="streaming").to_series().to_physical()
            )
        else:
            physical = cells.cast(kind).to_physical()
    else:
        physical = cells.to_physical()
    codes = physical.to_numpy()
    rows = np.full(int(codes.max(initial=0)) + 1, -1, np.int32)  # of each code, any one
    rows[codes] = np.arange(len(codes), dtype=np.int32)
    if rows.min() < 0:
        codes = code_integers(codes).codes
    distinct = cells[rows[rows >= 0]]
    return codes, distinct if are_strings else distinct.cast(pl.String)


def _code_numerals(cells: pl.Series) -> tuple[Ints, pl.Series] | None:
    """Most ids count up. Parsing them is faster than hashing, and leaves them in order."""
    if not (len(cells) and _NUMERAL.fullmatch(cells[0])):
        return None
    sample = cells.gather_every(len(cells) // 30 + 1).to_list()
    if not all(map(_NUMERAL.fullmatch, sample)) or np.ptp(list(map(int, sample))) > 2 * len(cells):
        return None
    numbers = cells.cast(pl.Int64, strict=False)
    if numbers.has_nulls() or not (found := code_close_integers(numbers.to_numpy())):
        return None
    texts = pl.Series(found.values).cast(pl.String)
    # Any other spelling of a number, such as 007 or +7, is longer.
    lengths = texts.str.len_bytes().to_numpy().take(found.codes)
    return (found.codes, texts) if np.array_equal(lengths, cells.str.len_bytes().to_numpy()) else None


def _to_polars(frame: Any, wanted: Sequence[Hashable]) -> pl.DataFrame:
    """Only the wanted columns are computed or converted."""
    import narwhals.stable.v2 as nw

    arrow = sys.modules.get("pyarrow")
    if arrow and isinstance(frame, arrow.RecordBatch | arrow.RecordBatchReader):
        frame = arrow.table(frame)
    wrapped = nw.from_native(frame, pass_through=True)
    known = isinstance(wrapped, nw.DataFrame | nw.LazyFrame)
    if not known and not hasattr(frame, "__arrow_c_stream__") and not hasattr(frame, "__arrow_c_array__"):
        raise InputError(
            f"expected a pandas, polars, Arrow or DuckDB frame, not {type(frame).__name__}: "
            "files go to gspx.read, and lists to Database.from_sequences"
        )
    try:
        if not known:
            return pl.DataFrame(frame)
        schema = wrapped.collect_schema()
        names = schema.names()
        chosen = wrapped.select(names[place] for place in sorted(set(find_columns(names, wanted))))
        if chosen.implementation.is_duckdb():
            return pl.DataFrame(chosen.to_native())  # any other way needs pyarrow
        # Polars knows no zone such as +05:30.
        zoned = [name for name in chosen.collect_schema() if getattr(schema[name], "time_zone", None)]
        chosen = chosen.with_columns(nw.col(zoned).dt.convert_time_zone("UTC")) if zoned else chosen
        result: pl.DataFrame = (chosen.collect() if isinstance(chosen, nw.LazyFrame) else chosen).to_polars()
    except (*POLARS_ERRORS, nw.exceptions.NarwhalsError) as error:
        raise InputError(f"the frame cannot be read: {first_line(error)}") from error
    return result


def _from_polars(series: pl.Series) -> SourceColumn:
    if series.dtype == pl.Array:
        series = series.arr.to_list()
    if series.dtype != pl.List:
        return SourceColumn(series.name, series)
    lengths = series.list.len().fill_null(0)
    rows = np.arange(len(series)).repeat(lengths.clip(1).to_numpy())
    # Versions of polars differ on what an empty list explodes into; a list of one null is safe.
    blank = pl.lit([None], series.dtype)
    filled = pl.select(pl.when(lengths > 0).then(series).otherwise(blank)).to_series()
    cells = filled.explode().alias(series.name).head(len(rows))
    return SourceColumn(series.name, cells, rows, series.is_not_null().to_numpy())


def _from_pandas(series: Any) -> SourceColumn:
    """Not through Arrow, which pandas may lack, and which refuses columns of mixed types."""
    name, kind, rows, lists = series.name, series.dtype.kind, None, None
    if kind == "M" and getattr(series.dtype, "tz", None):
        instants = pl.Series(str(name), _polars_unit(series.dt.tz_convert(None).to_numpy()))
        return SourceColumn(name, instants.dt.replace_time_zone("UTC"))
    if kind == "f":
        return SourceColumn(
            name, pl.Series(str(name), series.to_numpy(f"f{series.dtype.itemsize}", na_value=np.nan))
        )
    if isinstance(series.dtype, np.dtype) and kind in "iuMm":
        return SourceColumn(name, pl.Series(str(name), _polars_unit(series.to_numpy())))
    kinds = set(map(type, series.to_numpy())) if series.dtype == object else set()
    if "list<" in series.dtype.name or any(issubclass(kind, TRANSACTION_TYPES) for kind in kinds):
        if dict in kinds:
            raise _unhashable(name)
        lists, series = series.notna().to_numpy(), series.reset_index(drop=True).explode()
        rows = series.index.to_numpy() if len(series) > len(lists) else None
    try:
        codes, distinct = series.factorize()
    except (TypeError, NotImplementedError):
        raise _unhashable(name) from None
    values = [
        value.item() if isinstance(value, np.number | np.str_) else value for value in distinct.tolist()
    ]
    if codes.min(initial=0) < 0:
        codes, values = codes + 1, [None, *values]
    return SourceColumn(name, Coded(codes, values), rows, lists)


def _polars_unit(values: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    """Polars has no unit of seconds."""
    return values.astype(values.dtype.str.replace("[s]", "[ms]"), copy=False)


def _unhashable(name: Hashable) -> InputError:
    return InputError(f"the column {name!r} holds nested values: give it plain texts or numbers")
