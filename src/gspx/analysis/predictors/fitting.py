"""Least squares, a column at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gspx._util.arrays import Floats, Ints

_NEGLIGIBLE = 1e-20  # of a column's squares: what rounding may leave of one that the others explain


class Fit:
    """By Gram and Schmidt. It calls no BLAS, whose sums would depend on its threads."""

    def __init__(self, outcome: Floats, columns: Floats) -> None:
        """On a constant and on each row of `columns`."""
        self.outcome, self.residuals = outcome, outcome
        self._basis: list[Floats] = []
        for column in (np.ones(len(outcome)), *columns):
            if (part := self.new_part(column)) is not None:
                self.add(part)

    @property
    def rank(self) -> int:
        return len(self._basis)

    def new_part(self, column: NDArray[Any]) -> Floats | None:
        """What the columns so far leave of this one, if anything."""
        part = column.astype(float)
        before = dot(part, part)
        for unit in self._basis * 2:  # the second pass takes out what the first one's rounding left
            part -= dot(part, unit) * unit
        return part if dot(part, part) > _NEGLIGIBLE * before else None

    def coefficient(self, part: Floats) -> float:
        """The one that a column with this new part would get."""
        return dot(part, self.residuals) / dot(part, part)

    def add(self, part: Floats) -> None:
        self.residuals = self.residuals - self.coefficient(part) * part
        self._basis.append(part / dot(part, part) ** 0.5)


def dot(one: Floats, other: Floats) -> float:
    return float(np.einsum("i,i", one, other))


def sums_by(groups: Ints, values: NDArray[Any]) -> Floats:
    return np.bincount(groups, values).astype(float, copy=False)
