"""The table that compares groups, from each pattern's support in each."""

import math
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gspx._util.arrays import Floats, Int32s, Int64s
from gspx.analysis.answers import AnswerTable
from gspx.analysis.significance import ExactTest, corrected
from gspx.model.labels import codes_of
from gspx.model.measure import Measure
from gspx.model.patterns import PatternSet
from gspx.options.plan import Plan
from gspx.results.table import PatternTable
from gspx.tables.columns import Columns, Labels, Numbers, typed_names
from gspx.tables.figures import PValues
from gspx.tables.spelling import Elements

# Patterns that their choice alone would explain away get one part in this many of the chance of error.
_RESERVE = 20


class Difference(NamedTuple):
    elements: Elements
    group: Hashable  # that stands out; of two, the one with the higher share
    ratio: float  # of its share to the share in all other groups together
    p_value: float
    supports: dict[Hashable, int]


class ContrastTable(AnswerTable[Difference]):
    """By rising p-value."""

    groups: tuple[Hashable, ...]
    n_tested: int  # patterns, also those that `top_k` or a slice left out
    sizes: tuple[int, ...]  # of the groups
    codes: Int64s | None = None  # for each sequence of `db`, the number of its group
    of_sequences = ("db", "codes")

    def supports(self) -> Int64s:
        """A row for each pattern, and a column for each group."""
        return np.column_stack([self.numbers(f"support_{name}") for name in typed_names(self.groups)])

    def shares(self) -> Floats:
        shares: Floats = self.supports() / self.sizes
        return shares

    def group_codes(self) -> Int64s:
        """The number of each row's `group`."""
        return codes_of(self.groups, self._columns["group"].tolist())

    def shown(self) -> list[str]:
        per_group = [f"{what}_{name}" for name in typed_names(self.groups) for what in ("support", "share")]
        return ["p_value", "ratio", "group", *per_group, "pattern"]

    def __iter__(self) -> Iterator[Difference]:
        per_group = [f"support_{name}" for name in typed_names(self.groups)]
        for elements, group, ratio, p_value, *supports in self._rows(*Difference._fields[:4], *per_group):
            yield Difference(elements, group, ratio, p_value, dict(zip(self.groups, supports, strict=True)))


class Groups(NamedTuple):
    names: Sequence[Hashable]
    sizes: Int64s
    thresholds: Int64s  # the support in each that was enough for a pattern to be compared


def compare(
    patterns: PatternSet, supports: Int32s, groups: Groups, n_items: int, plan: Plan
) -> tuple[PatternTable, Columns]:
    """`supports` has a row for each pattern and a column for each group. The data has `n_items` items."""
    names, sizes, thresholds = groups
    n, totals = int(sizes.sum()), supports.sum(axis=1, dtype=np.int64)
    test = ExactTest(sizes, plan.budget.check)
    top, log_chances = test.least_likely(supports)
    if len(sizes) == 2:  # both are as unlikely
        top = (supports / sizes).argmax(axis=1)
    inside = supports[np.arange(len(patterns)), top]
    with np.errstate(divide="ignore"):
        ratios = inside * (n - sizes[top]) / ((totals - inside) * sizes[top])

    raw = test.p_values(supports)
    of_choice = np.ones(len(raw))
    of_choice[raw < 1] = test.chance_of_reaching(totals[raw < 1], thresholds)
    p_values = corrected(raw, of_choice, _log_family(patterns, n_items, plan.query.max_items))
    log_chances[raw > 0] = 0  # they order the rows whose p-values are too small for a float
    rows = np.lexsort((patterns.nodes, -totals, -ratios, log_chances, raw, p_values))[: plan.query.top_k]

    plan.budget.memory.hold("the table", 16 * len(rows) * len(sizes))
    columns: Columns = {
        "group": Labels(top[rows], names),
        "ratio": Numbers(ratios[rows], ".2f"),
        "p_value": PValues(p_values[rows]),
    }
    for code, name in enumerate(typed_names(names)):
        plan.budget.check()
        columns[f"support_{name}"] = Numbers(counts := supports[rows, code].astype(np.int64))
        columns[f"share_{name}"] = Numbers(counts / sizes[code], ".1%")
    return PatternTable(patterns.take(rows), Measure(n), plan.constraints), columns


def _log_family(patterns: PatternSet, n_items: int, max_items: int | None) -> Floats:
    """For each pattern, the logarithm of a Bonferroni factor that owes nothing to the groups.

    Each step of a pattern is one of the items, in a new element or in the last. Size k has one part
    in k (k + 1) of the reserve, and those parts add up to 1.
    """
    sizes = patterns.sizes
    if max_items == 1 and len(patterns) == n_items:  # all were tested, so none was chosen
        return np.full(len(sizes), math.log(max(n_items, 1)))
    found: Floats = sizes * math.log(2 * max(n_items, 1)) + np.log(_RESERVE * sizes * (sizes + 1) / 2)
    return found
