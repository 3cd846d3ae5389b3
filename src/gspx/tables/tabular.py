"""What every result table can do: indexing, sorting, printing, frames and files."""

import codecs
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, BinaryIO, ClassVar, Self, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from gspx._util.arrays import Ints
from gspx._util.atomic import StrPath, descriptor_of, replacing
from gspx.errors import InputError, import_extra
from gspx.tables import notebook, printing
from gspx.tables.columns import Columns, Numbers, batches, pattern_columns
from gspx.tables.formats import choose_format, encoded, frame_of

if TYPE_CHECKING:
    import polars as pl

Row = TypeVar("Row")


class Tabular(Sequence[Row], ABC):
    formats: ClassVar[tuple[str, ...]] = ("table", "csv", "tsv", "json", "jsonl", "parquet")
    printed_rows: ClassVar[int] = 10

    @abstractmethod
    def columns(self) -> Columns: ...

    @abstractmethod
    def _take(self, rows: Ints) -> Self: ...

    @abstractmethod
    def __iter__(self) -> Iterator[Row]: ...

    def _row(self, row: int) -> Row:
        return next(iter(self._take(np.array([row]))))

    def shown(self) -> list[str]:
        """The columns that a person sees, in order: by default the flat ones, with the pattern last."""
        names = [name for name, column in self.columns().items() if not column.is_nested]
        return sorted(names, key=lambda name: name == "pattern")

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice | Sequence[int] | NDArray[Any]) -> Self: ...
    def __getitem__(self, index: Any) -> Row | Self:
        """One row by its number, or several by a slice, a list of numbers or a flag for each."""
        if isinstance(index, slice):
            return self._take(np.arange(*index.indices(len(self))))
        if not isinstance(index, int | np.integer):
            return self._take(np.arange(len(self))[index].reshape(-1))
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no row {index} among {len(self):,}")
        return self._row(int(index) % len(self))

    def __reversed__(self) -> Iterator[Row]:
        return iter(self[::-1])

    def _sorted(self, keys: NDArray[Any], descending: bool) -> Self:
        """Ties keep their order, and rows without a number come last."""
        return self._take(np.argsort(-keys if descending else keys, kind="stable"))

    def to_polars(self) -> "pl.DataFrame":
        return frame_of(self.columns())

    def to_pandas(self) -> Any:
        pandas = import_extra("pandas", "pandas", "to_pandas()")
        return pandas.DataFrame(
            {name: column.to_pandas() for name, column in self.columns().items()}, copy=False
        )

    def write(self, path: StrPath, format: str | None = None) -> None:
        """Write a file, whole or not at all, in the format that its extension names."""
        format = self.format_of(path, format)
        with replacing(path) as file:
            if format in ("csv", "tsv") and descriptor_of(path) is None:
                file.write(codecs.BOM_UTF8)  # without it, Excel reads UTF-8 as the local code page
            self.dump_checked(file, format)

    @classmethod
    def format_of(cls, path: StrPath, format: str | None) -> str:
        return choose_format(path, format, cls.formats)

    def dump_checked(self, file: BinaryIO, format: str) -> None:
        try:
            self.dump(file, format)
        except UnicodeEncodeError as error:
            raise InputError(f"a name is not valid text, as it has {error.object[error.start]!r}") from None

    def dump(self, file: BinaryIO, format: str) -> None:
        """Write to a binary stream."""
        if format == "table":
            file.writelines(f"{line}\n".encode() for line in printing.lines(self._shown(), len(self)))
        else:
            file.writelines(encoded(self.columns(), len(self), format))

    def _shown(self) -> Columns:
        columns = self.columns()
        return {name: columns[name] for name in self.shown()}

    def __repr__(self) -> str:
        return printing.preview(type(self).__name__, self[: self.printed_rows]._shown(), len(self))

    def _repr_html_(self) -> str:
        return notebook.html_table(type(self).__name__, self[: notebook.ROWS]._shown(), len(self))


class Table(Tabular[Row]):
    """Rows over columns. A new table needs only its `row_type`: a NamedTuple whose fields name columns.

    If each row stands for a pattern, `source` is the `PatternTable` of those. The table can then be passed
    wherever patterns are taken, and brings their constraints.
    """

    row_type: ClassVar[Any]

    def __init__(self, columns: Columns, size: int, source: Any = None) -> None:
        self._columns, self._size, self.source = columns, size, source

    @classmethod
    def of_patterns(cls, source: Any, columns: Columns) -> Self:
        """A row for each pattern of a `PatternTable`: "pattern", "elements", then these columns."""
        return cls(pattern_columns(source.patterns) | columns, len(source), source)

    def columns(self) -> Columns:
        return dict(self._columns)

    def numbers(self, name: str) -> NDArray[Any]:
        """Of a column of numbers."""
        numbers = {name: c.values for name, c in self._columns.items() if isinstance(c, Numbers)}
        if name not in numbers:
            raise InputError(f"by must be one of {', '.join(numbers)}, not {name!r:.60}")
        return numbers[name]

    def sort(self, by: str, descending: bool = True) -> Self:
        """The rows in the order of a column of numbers; ties keep theirs."""
        return self._sorted(self.numbers(by), descending)

    def _take(self, rows: Ints) -> Self:
        part = object.__new__(type(self))  # a copy would lack what pickles leave out
        vars(part).update(vars(self))
        part._columns = {name: column.take(rows) for name, column in self._columns.items()}
        part._size, part.source = len(rows), None if self.source is None else self.source._take(rows)
        return part

    def _rows(self, *names: str) -> Iterator[tuple[Any, ...]]:
        for _, batch in batches({name: self._columns[name] for name in names}, len(self)):
            yield from zip(*(column.tolist() for column in batch.values()), strict=True)

    def __iter__(self) -> Iterator[Row]:
        return map(self.row_type._make, self._rows(*self.row_type._fields))

    def __len__(self) -> int:
        return self._size

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, type(self)) else NotImplemented
