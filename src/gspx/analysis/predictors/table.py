"""The table of predictors."""

from collections.abc import Iterator
from typing import BinaryIO, NamedTuple, Self

import numpy as np

from gspx._util.arrays import Flags, Floats
from gspx._util.text import printable
from gspx.analysis.answers import AnswerTable
from gspx.analysis.predictors.outcomes import Question
from gspx.analysis.predictors.selection import Selection
from gspx.model.measure import Measure
from gspx.options.constraints import Constraints
from gspx.results.table import PatternTable
from gspx.tables import notebook
from gspx.tables.columns import Columns, Numbers
from gspx.tables.figures import PValues, Seconds
from gspx.tables.spelling import Elements

_SHOWN = ("support", "with", "without", "effect", "low", "high", "p_value", "exact", "pattern")


class Predictor(NamedTuple):
    elements: Elements
    support: int
    with_: float  # the column "with"
    without: float
    effect: float
    exact: bool
    # With holdout=0, there is none of these.
    p_value: float | None = None
    low: float | None = None
    high: float | None = None


class PredictorTable(AnswerTable[Predictor]):
    """In the order in which they were chosen. `db` is what the search could see."""

    meaning: str  # of `with` and `without`
    is_share: bool  # whether the outcome is 0 or 1
    is_duration: bool  # whether it is in seconds
    n_held_out: int
    labels: tuple[str, ...]  # of the outcomes 0 and 1
    notes: tuple[str, ...]  # what of the data was left out
    outcome: Floats | None = None  # of each sequence of `db`
    of_sequences = ("db", "outcome")

    @classmethod
    def of(cls, selection: Selection, question: Question, constraints: Constraints, tested: bool) -> Self:
        def values(name: str, dtype: type = float) -> Floats:
            return np.array([getattr(row, name) for row in selection.rows], dtype)

        kind, style = (Seconds, "") if question.is_duration else (Numbers, _style(question.outcome))
        columns: Columns = {
            "support": Numbers(selection.patterns.supports),
            "with": kind(values("with_"), style),
            "without": kind(values("without"), style),
            "effect": kind(values("effect"), f"+{style}"),
            **({"p_value": PValues(values("p_value"))} if tested else {}),
            "exact": Numbers(values("exact", bool), ""),
            **{end: kind(values(end), f"+{style}") for end in ("low", "high") if tested},
        }
        patterns = PatternTable(selection.patterns, Measure(len(question.db)), constraints)
        table = cls.of_patterns(patterns, columns)
        table.db, table.outcome, table.meaning = question.db, question.outcome, question.meaning
        table.is_duration, table.n_held_out = question.is_duration, selection.n_held_out
        table.labels, table.notes = question.labels, question.notes
        table.is_share = not table.is_duration and bool(np.isin(question.outcome, (0, 1)).all())
        if not (table or selection.limit):
            tried = f"holds up on the {table.n_held_out:,} held-out sequences" if tested else "says anything"
            table.verdict = f"No pattern {tried}."
        return table

    def shown(self) -> list[str]:
        return [name for name in _SHOWN if name in self._columns]

    def __iter__(self) -> Iterator[Predictor]:
        names = (field.rstrip("_") for field in Predictor._fields)
        return (Predictor(*row) for row in self._rows(*(name for name in names if name in self._columns)))

    def opposed(self) -> Flags:
        """The rows whose effect goes against the plain difference, as other rows explain more than that."""
        gaps = self.numbers("with") - self.numbers("without")
        is_opposed: Flags = np.sign(gaps) * np.sign(self.numbers("effect")) < 0
        return is_opposed

    def _remarks(self) -> list[str]:
        """For the lines above the printed rows."""
        if not (rows := [str(row + 1) for row in self.opposed().nonzero()[0].tolist()]):
            return list(self.notes)
        where = f"row{'s' * (len(rows) > 1)} {', '.join(rows)}"
        return [
            f"effect: given the rows above, so in {where} its sign is not that of with less without",
            *self.notes,
        ]

    def dump(self, file: BinaryIO, format: str) -> None:
        if format == "table":
            lines = f"with, without: {self.meaning}", *self._remarks()
            file.writelines(f"{printable(line)}\n".encode() for line in lines)
        super().dump(file, format)

    def __repr__(self) -> str:
        title, _, rows = super().__repr__().partition(">")
        return "\n".join([f"{title}, of {self.meaning}>", *self._remarks()]) + rows

    def _repr_html_(self) -> str:
        lines = f"with, without: {self.meaning}", *self._remarks()
        return "".join(map(notebook.paragraph, lines)) + super()._repr_html_()


def _style(outcome: Floats) -> str:
    """Three digits of the outcome's spread, whatever its unit."""
    extent = np.ptp(outcome)
    decimals = 3 - int(np.ceil(np.log10(np.std(outcome / extent)) + np.log10(extent)))
    return f".{max(decimals, 0)}f" if -9 < decimals < 9 else ".3g"
