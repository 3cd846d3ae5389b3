"""What each kind of result tells the page. The script of its name has its columns and words."""

import math
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from gspx._util.arrays import Int64s, lengths_of
from gspx._util.text import printable
from gspx.analysis.answers import AnswerTable
from gspx.analysis.funnel import FunnelTable
from gspx.analysis.motifs import MotifTable
from gspx.analysis.rules import rule_figures
from gspx.data.database import Database
from gspx.options.budget import Budget
from gspx.report.absent import absent_items
from gspx.report.excluding import masked
from gspx.report.sampling import Sample, sample_matches
from gspx.results.table import PatternTable
from gspx.tables.columns import alone, typed_names
from gspx.tables.figures import Lengths, seconds_text

if TYPE_CHECKING:
    from gspx.analysis.contrast import ContrastTable
    from gspx.analysis.predictors.table import PredictorTable

Result = PatternTable | AnswerTable[Any]
_Table = TypeVar("_Table", bound=AnswerTable[Any])

_ITEMS_PER_PATTERN, _ITEMS_ALWAYS = 20, 100_000  # very long patterns use up the limit sooner
_CELLS = 500_000  # and so do many groups


class Kind:
    """The first rows of a result."""

    name: ClassVar[str]
    noun: ClassVar[str] = "patterns"
    title: ClassVar[str]

    found: PatternTable  # all rows
    listed: PatternTable  # on a trie of their own, so that no later step pays for the rest

    def figures(self) -> dict[str, list[Any]]:
        """A value for each listed row."""
        return {"support": self.listed.supports.tolist()}

    def facts(self) -> dict[str, Any]:
        """Of the whole result."""
        return {}

    def notes(self, db: Database | None) -> list[str]:
        """What the reader must know before the rows."""
        return list(absent_items(self.listed, db).values())

    def sample(self, db: Database, budget: Budget) -> Sample:
        return sample_matches(self.listed, db, budget)

    def tags(self, sequences: Int64s) -> list[str] | None:
        """What is known of some sequences, to show beside their ids."""
        return None


class _Patterns(Kind):
    name, title = "patterns", "Sequential patterns"

    def __init__(self, found: PatternTable, limit: int) -> None:
        self.found, self.listed = found, found[: _fitting(found, limit)].standalone()

    def figures(self) -> dict[str, list[Any]]:
        rules = rule_figures(self.listed)
        return super().figures() | {
            "antecedent": rules.antecedents.supports.tolist(),
            "confidence": _short(rules.confidence),
            "lift": _short(rules.lift),
        }

    def facts(self) -> dict[str, Any]:
        return {"wasMined": bool(self.found.query)}


class _Answer(Kind, Generic[_Table]):
    def __init__(self, table: _Table, db: Database | None, limit: int) -> None:
        self.found = table.source
        self.table = table[: _fitting(self.found, limit)]
        self.listed = PatternTable(
            alone(self.table.source.patterns), self.found.measure, self.found.constraints
        )
        self.has_own_data = db is not None and db is table.db

    def facts(self) -> dict[str, Any]:
        return {"verdict": self.table.verdict}

    def values(self, *names: str) -> dict[str, list[Any]]:
        return {name: _short(self.table.numbers(name)) for name in names if name in self.table.columns()}

    def texts(self, *names: str) -> dict[str, list[Any]]:
        columns = self.table.columns()
        return {f"{name}Text": columns[name].texts() for name in names if name in columns}


class _Motifs(_Answer[MotifTable]):
    name, noun, title = "motifs", "motifs", "Motifs"

    def figures(self) -> dict[str, list[Any]]:
        return self.values("support", "uses", "bits")

    def facts(self) -> dict[str, Any]:
        return super().facts() | {"hasUses": self.has_own_data and self.table.places is not None}

    def sample(self, db: Database, budget: Budget) -> Sample:
        if not self.has_own_data or self.table.places is None:
            return super().sample(db, budget)
        random = np.random.default_rng(0)
        places = [random.permutation(self.table.places[node]) for node in self.table.source.nodes.tolist()]
        counts = np.array([len(own) for own in places])
        filled = lengths_of(db.transaction_offsets).nonzero()[0]
        transactions = filled[np.concatenate([own.ravel() for own in places])]
        is_complete = counts == [motif.uses for motif in self.table]
        return Sample.of_transactions(counts, is_complete, self.listed.lengths, transactions, db)


class _Predictors(_Answer["PredictorTable"]):
    name, noun, title = "predictors", "predictors", "Predictors"
    table: "PredictorTable"

    def figures(self) -> dict[str, list[Any]]:
        names = "with", "without", "effect", "low", "high", "p_value"
        own = {"isOpposed": self.table.opposed().tolist()}
        return self.values("support", "exact", *names) | self.texts(*names) | own

    def facts(self) -> dict[str, Any]:
        table = self.table
        meaning = printable(masked(table.meaning, self.found.constraints))
        own = {"meaning": meaning, "isShare": table.is_share, "heldOut": table.n_held_out}
        return super().facts() | own | {"isDuration": table.is_duration}

    def notes(self, db: Database | None) -> list[str]:
        return [masked(note, self.found.constraints) for note in self.table.notes]

    def tags(self, sequences: Int64s) -> list[str] | None:
        if not self.has_own_data or self.table.outcome is None:
            return None
        return [f"outcome: {self._text(outcome)}" for outcome in self.table.outcome[sequences].tolist()]

    def _text(self, outcome: float) -> str:
        if self.table.is_share:
            return printable(self.table.labels[int(outcome)])
        return seconds_text(outcome) if self.table.is_duration else f"{outcome:,.10g}"


class _Contrast(_Answer["ContrastTable"]):
    name, title = "contrast", "Differences between groups"

    def __init__(self, table: "ContrastTable", db: Database | None, limit: int) -> None:
        super().__init__(table, db, min(limit, _CELLS // len(table.groups)))
        self._names = [printable(str(name)) for name in typed_names(table.groups)]

    def figures(self) -> dict[str, list[Any]]:
        supports = self.table.supports()
        own = {"support": supports.sum(axis=1), "supports": supports, "group": self.table.group_codes()}
        return {name: _short(own[name]) for name in own} | self.values("p_value") | self.texts("p_value")

    def facts(self) -> dict[str, Any]:
        own = {"groups": self._names, "sizes": self.table.sizes, "tested": self.table.n_tested}
        return super().facts() | own

    def sample(self, db: Database, budget: Budget) -> Sample:
        """The examples come from the group that stands out."""
        sample = super().sample(db, budget)
        if not self.has_own_data or self.table.codes is None:
            return sample
        wanted = self.table.group_codes().repeat(sample.counts)
        return sample.sorted_by(self.table.codes[sample.sequences] != wanted)

    def tags(self, sequences: Int64s) -> list[str] | None:
        if not self.has_own_data or self.table.codes is None:
            return None
        return [f"group: {self._names[code]}" for code in self.table.codes[sequences].tolist()]


class _Funnel(_Answer[FunnelTable]):
    name, noun, title = "funnel", "steps", "Funnel"

    def __init__(self, table: FunnelTable, db: Database | None, limit: int) -> None:
        super().__init__(table, db, limit)
        self._absent = absent_items(self.listed, db)
        times = table.columns()["median"]
        assert isinstance(times, Lengths)
        self._tick, self._is_duration = float(times.tick), times.is_duration

    def figures(self) -> dict[str, list[Any]]:
        names = "lower_quartile", "median", "upper_quartile"
        own = {name: _short(self.table.numbers(name) * self._tick) for name in names}
        own["isAbsent"] = [not self._absent.keys().isdisjoint(stage.elements[-1]) for stage in self.table]
        return self.values("support", "conversion", "lost") | self.texts(*names) | own

    def facts(self) -> dict[str, Any]:
        return super().facts() | {"tick": self._tick, "isDuration": self._is_duration}

    def sample(self, db: Database, budget: Budget) -> Sample:
        """All matches if they fit, so that the times are those of the table."""
        return sample_matches(self.listed, db, budget, whole=True)


def kind_of(result: Result, db: Database | None, limit: int) -> Kind:
    match result:
        case PatternTable():
            return _Patterns(result, limit)
        case MotifTable():
            return _Motifs(result, db, limit)
        case FunnelTable():
            return _Funnel(result, db, limit)
    # These bring SciPy, which is slow to import.
    from gspx.analysis.contrast import ContrastTable
    from gspx.analysis.predictors.table import PredictorTable

    if isinstance(result, PredictorTable):
        return _Predictors(result, db, limit)
    assert isinstance(result, ContrastTable)
    return _Contrast(result, db, limit)


def _fitting(found: PatternTable, limit: int) -> int:
    """How many of the first patterns are listed."""
    return int((found[:limit].sizes.cumsum() <= max(_ITEMS_PER_PATTERN * limit, _ITEMS_ALWAYS)).sum())


def _short(values: NDArray[Any]) -> list[Any]:
    """With fewer digits, for a smaller page. JSON has no NaN."""
    if values.dtype.kind != "f":
        return list(values.tolist())
    return [float(f"{value:.8g}") if math.isfinite(value) else None for value in values.tolist()]
