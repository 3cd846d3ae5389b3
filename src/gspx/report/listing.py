"""A list of patterns for the page, each with its gaps and its examples."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from gspx._util.arrays import Int64s
from gspx._util.text import printable
from gspx.data.database import Database
from gspx.model.steps import item_of, joins, step_of
from gspx.options.budget import Budget
from gspx.report.excerpts import excerpts
from gspx.report.gaps import gap_spreads
from gspx.report.sampling import Sample
from gspx.results.table import PatternTable
from gspx.tables.columns import typed_names


class Labels:
    """Numbers the labels that the page shows."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}

    def number(self, labels: Iterable[Hashable]) -> list[int]:
        return [self._numbers.setdefault(label, len(self._numbers)) for label in labels]

    def texts(self) -> list[str]:
        return [printable(str(name)) for name in typed_names(list(self._numbers))]


class Lister(NamedTuple):
    """What the lists of one page share."""

    labels: Labels
    examples: int  # for each pattern
    budget: Budget
    tags: Callable[[Int64s], Sequence[str] | None]  # a remark on each of some sequences

    def patterns(self, found: PatternTable) -> dict[str, Any]:
        steps = found.trie.steps_of(found.nodes)[0]
        used, items = np.unique(item_of(steps), return_inverse=True)
        labels = found.patterns.labels
        numbers = np.array(self.labels.number(labels[item] for item in used.tolist()), np.int64)
        return {"steps": step_of(numbers[items], joins(steps)).tolist(), "sizes": found.sizes.tolist()}

    def matches(self, found: PatternTable, db: Database, sample: Sample) -> dict[str, Any]:
        content = {"gaps": gap_spreads(sample, found.lengths, db)}
        if self.examples and sample.counts.any():
            number = self.labels.number
            content["examples"] = excerpts(found, db, sample, self.examples, number, self.tags, self.budget)
        return content
