"""Columns of numbers that are missing in some rows, or that print in a way of their own."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from gspx._util.arrays import Flags, Ints
from gspx.model.clock import MAX_TICK, Clock
from gspx.model.durations import duration_text
from gspx.tables.columns import Column, Numbers, Times

if TYPE_CHECKING:
    import polars as pl

_LEAST_P = 1e-290
_MOST_SECONDS = 9e12  # that NumPy holds in microseconds


class Figures(Numbers):
    """NaN is a missing value: None in a row, null in a file, and blank in print."""

    def _filled(self, values: list[Any], missing: Any) -> list[Any]:
        gone = np.isnan(self.values).tolist()
        return [missing if is_gone else value for value, is_gone in zip(values, gone, strict=True)]

    def tolist(self) -> list[Any]:
        return self._filled(super().tolist(), None)

    def to_polars(self) -> "pl.Series":
        return super().to_polars().fill_nan(None)

    def texts(self) -> list[str]:
        return self._filled(super().texts(), "")


@dataclass(frozen=True)
class PValues(Numbers):
    style: str = ".2g"

    def texts(self) -> list[str]:
        """Floats run out soon after the least, and no p-value is 0."""
        return list(np.where(self.values < _LEAST_P, f"<{_LEAST_P}", super().texts()).tolist())


class Seconds(Numbers):
    """Numbers that print as durations. A `style` of "+" gives each its sign."""

    def texts(self) -> list[str]:
        return [seconds_text(seconds, self.style) for seconds in self.values.tolist()]


def seconds_text(seconds: float, plus: str = "") -> str:
    """
    >>> seconds_text(-5400.0), seconds_text(86_399.9, "+")
    ('-1h 30m', '+1d')
    """
    if abs(seconds) > _MOST_SECONDS:
        return f"{seconds / 86400:{plus}.3g}d"
    size = round(abs(seconds), 0 if abs(seconds) >= 10 else 9)
    length = np.timedelta64(round(size * 1e9), "ns") if size < 1 else np.timedelta64(round(size * 1e6), "us")
    return ("-" if seconds < 0 else plus) + duration_text(length)


@dataclass(frozen=True, kw_only=True)
class Lengths(Figures):
    """Lengths of time: durations where the data has dates, and otherwise numbers."""

    exact: Column
    is_duration: bool
    tick: float  # what one of `values` stands for: of durations, in seconds

    @classmethod
    def of(cls, ticks: NDArray[np.uint64], is_known: Flags, clock: Clock) -> Self:
        values, tick = np.where(is_known, ticks, np.nan), float(clock.tick)
        if clock.kind == "date":
            ticks, clock = ticks * np.uint64(86400), Clock("duration")
        fits = ticks.max(initial=0) <= MAX_TICK
        exact: Column
        if not clock.takes_durations:
            exact = Times(ticks.view(np.int64), clock) if fits else Numbers(values * tick, "")
        elif fits:
            exact = Times(ticks.view(np.int64), Clock("duration", clock.decimals))
        else:  # centuries, in nanoseconds
            exact = Times((ticks // np.uint64(1000)).view(np.int64), Clock("duration", 6))
        return cls(values, exact=exact, is_duration=clock.takes_durations, tick=tick)

    def take(self, rows: Ints) -> Self:
        return replace(self, values=self.values[rows], exact=self.exact.take(rows))

    def tolist(self) -> list[Any]:
        return self._filled(self.exact.tolist(), None)

    def to_polars(self) -> "pl.Series":
        return self.exact.to_polars().scatter(np.isnan(self.values).nonzero()[0], None)

    def to_pandas(self) -> Any:
        import pandas as pd

        return pd.Series(self.exact.to_pandas()).mask(np.isnan(self.values))

    def texts(self) -> list[str]:
        values = self.exact.tolist()
        return self._filled(list(map(duration_text if self.is_duration else str, values)), "")
