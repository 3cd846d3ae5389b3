"""The kinds of column that result tables have. Each keeps arrays, and converts on demand."""

import datetime as dt
import itertools
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gspx._util.arrays import Int64s, Ints, blocks, lengths_of, offsets_of, rows_of, take_rows
from gspx._util.text import ARROW
from gspx.model.clock import Clock
from gspx.model.patterns import PatternSet
from gspx.model.steps import item_of, joins, step_of
from gspx.tables.spelling import objects, spell, spell_text

if TYPE_CHECKING:
    import polars as pl


class Column(ABC):
    is_nested = False  # a list in each row; flat formats show its text column, or join it

    @abstractmethod
    def take(self, rows: Ints) -> Self: ...

    @abstractmethod
    def tolist(self) -> list[Any]: ...

    @abstractmethod
    def to_polars(self) -> "pl.Series": ...

    def to_pandas(self) -> Any:
        """Anything that a pandas frame takes as a column."""
        return objects(self.tolist())

    def texts(self) -> list[str]:
        return list(map(str, self.tolist()))


Columns: TypeAlias = dict[str, Column]


@dataclass(frozen=True)
class Numbers(Column):
    values: NDArray[Any]
    style: str = "d"  # how a person reads them

    def take(self, rows: Ints) -> Self:
        return replace(self, values=self.values[rows])

    def tolist(self) -> list[Any]:
        return list(self.values.tolist())

    def to_polars(self) -> "pl.Series":
        import polars as pl

        return pl.Series(self.values)

    def to_pandas(self) -> Any:
        return self.values.copy()

    def texts(self) -> list[str]:
        distinct, places = np.unique(self.values, return_inverse=True)
        return list(objects([format(value, self.style) for value in distinct.tolist()])[places].tolist())


@dataclass(frozen=True)
class Labels(Column):
    """Items, ids or groups."""

    codes: Ints
    labels: Sequence[Hashable]

    def take(self, rows: Ints) -> Self:
        return replace(self, codes=self.codes[rows])

    def __getstate__(self) -> dict[str, Any]:
        """Without the labels of rows that a slice left out."""
        used, codes = np.unique(self.codes, return_inverse=True)
        return {"codes": codes, "labels": [self.labels[code] for code in used.tolist()]}

    def tolist(self) -> list[Any]:
        if len(self.codes) < len(self.labels):
            return [self.labels[code] for code in self.codes.tolist()]
        return list(objects(self.labels).take(self.codes).tolist())

    def to_polars(self) -> "pl.Series":
        import polars as pl

        names = typed_names(self.labels)
        return pl.Series(names, dtype=pl.Int64 if names and type(names[0]) is int else pl.String).gather(
            self.codes
        )

    def to_pandas(self) -> Any:
        import pandas as pd

        return pd.Series(list(self.labels), dtype=None if self.labels else str).array.take(self.codes)


def typed_names(labels: Sequence[Hashable]) -> list[int] | list[str]:
    """Distinct values of one type for the labels: themselves if all are 64-bit integers, else texts."""
    numbers = [
        int(label) for label in labels if isinstance(label, int | np.integer) and not isinstance(label, bool)
    ]
    if len(numbers) == len(labels) and all(abs(number) < 2**63 for number in numbers):
        return numbers
    names = list(map(str, labels))
    return names if len(set(names)) == len(names) else list(map(repr, labels))


@dataclass(frozen=True)
class Times(Column):
    ticks: Int64s
    clock: Clock

    def take(self, rows: Ints) -> Self:
        return replace(self, ticks=self.ticks[rows])

    def tolist(self) -> list[Any]:
        values = self.clock.values(self.ticks)
        if self.clock.takes_durations and self.clock.decimals == 9:
            if (self.ticks % 1000).any():  # Python's own types would drop the nanoseconds
                return list(values)
            values = values.astype(f"{values.dtype.kind}8[us]")
        times: list[Any] = values.tolist()
        return [time.replace(tzinfo=dt.UTC) for time in times] if self.clock.utc else times

    def texts(self) -> list[str]:
        distinct, places = np.unique(self.ticks, return_inverse=True)
        return list(objects(Column.texts(replace(self, ticks=distinct)))[places].tolist())

    def to_polars(self) -> "pl.Series":
        import polars as pl

        values = self.clock.values(self.ticks)
        if self.clock.kind in ("datetime", "duration") and not self.clock.decimals:
            values = values.astype(f"{values.dtype.kind}8[ms]")  # polars has no seconds
        return pl.Series(values).dt.replace_time_zone("UTC") if self.clock.utc else pl.Series(values)

    def to_pandas(self) -> Any:
        import pandas as pd

        series = pd.Series(self.clock.values(self.ticks))
        return series.dt.tz_localize("UTC") if self.clock.utc else series


@dataclass(frozen=True)
class Lists(Column):
    """A list in each row."""

    values: Column
    offsets: Int64s
    is_nested = True

    def take(self, rows: Ints) -> Self:
        indices, offsets = take_rows(self.offsets, rows)
        return replace(self, values=self.values.take(indices), offsets=offsets)

    def tolist(self) -> list[Any]:
        values = tuple(self.values.tolist())
        return [values[lo:hi] for lo, hi in itertools.pairwise(self.offsets.tolist())]

    def to_polars(self) -> "pl.Series":
        import polars as pl

        frame = pl.DataFrame({"row": rows_of(self.offsets), "values": self.values.to_polars()})
        lists = frame.set_sorted("row").group_by("row", maintain_order=True).agg("values")["values"]
        if (is_filled := lengths_of(self.offsets) > 0).all():
            return lists
        return pl.concat([frame["values"].clear().implode(), lists]).gather(is_filled.cumsum() * is_filled)

    def texts(self) -> list[str]:
        texts = self.values.texts()
        return [ARROW.join(texts[lo:hi]) for lo, hi in itertools.pairwise(self.offsets.tolist())]


@dataclass(frozen=True)
class _Patterns(Column):
    patterns: PatternSet

    def take(self, rows: Ints) -> Self:
        return replace(self, patterns=self.patterns.take(rows))

    def __getstate__(self) -> dict[str, Any]:
        return {name: alone(patterns) for name, patterns in vars(self).items()}


class PatternTexts(_Patterns):
    def tolist(self) -> list[Any]:
        return list(spell_text(self.patterns).tolist())

    def to_polars(self) -> "pl.Series":
        import polars as pl

        return pl.Series(self.tolist(), dtype=pl.String)

    def to_pandas(self) -> Any:
        import pandas as pd

        return pd.Series(super().to_pandas(), dtype=str)


class PatternElements(_Patterns):
    is_nested = True

    def tolist(self) -> list[Any]:
        return list(spell(self.patterns).tolist())

    def to_polars(self) -> "pl.Series":
        items, element_offsets, pattern_offsets = self.patterns.flat()
        return Lists(Lists(Labels(items, self.patterns.labels), element_offsets), pattern_offsets).to_polars()


def alone(patterns: PatternSet) -> PatternSet:
    """With no node and no label that only other patterns need."""
    patterns = patterns.restricted()
    steps = patterns.trie.step
    is_used = np.zeros(len(patterns.labels), bool)
    is_used[item_of(steps)] = True
    steps[:] = step_of(offsets_of(is_used)[item_of(steps)], joins(steps))
    return replace(patterns, labels=[patterns.labels[code] for code in is_used.nonzero()[0].tolist()])


def pattern_columns(patterns: PatternSet) -> Columns:
    return {"pattern": PatternTexts(patterns), "elements": PatternElements(patterns)}


def batches(columns: Columns, size: int) -> Iterator[tuple[int, Columns]]:
    """Parts of a table, each with the number of its first row. An empty table has one."""
    for part in blocks(0, size) if size else [slice(0, 0)]:
        rows = np.arange(part.start, part.stop)
        yield part.start, {name: column.take(rows) for name, column in columns.items()}
