"""How many get how far along a pattern, and how long each step takes them."""

from typing import Any, NamedTuple

import numpy as np

from gspx.analysis.answers import AnswerTable
from gspx.analysis.gaps import each_element, step_spreads
from gspx.data.database import Database
from gspx.options.budget import Budget
from gspx.results.table import PatternTable
from gspx.tables.columns import Columns, Numbers, PatternTexts
from gspx.tables.figures import Figures
from gspx.tables.spelling import Elements


class Stage(NamedTuple):
    elements: Elements  # the steps up to this one
    support: int
    share: float
    conversion: float | None  # of the stage before
    lost: int
    lower_quartile: Any
    median: Any
    upper_quartile: Any


class FunnelTable(AnswerTable[Stage]):
    """A row for each prefix of a pattern. The first has no conversion and no times."""

    row_type = Stage

    def shown(self) -> list[str]:
        return [name for name in super().shown() if name != "pattern"]


def stages(prefixes: PatternTable, db: Database, budget: Budget) -> Columns:
    """`prefixes` have one element, two elements and so on, and their supports in `db`."""
    supports, steps = prefixes.supports, prefixes.lengths
    before = np.append(supports[0], supports[:-1])
    with np.errstate(invalid="ignore"):
        conversions = np.where(steps > 1, supports / before, np.nan)
    departures = np.maximum(steps.cumsum() - 2, 0)  # each prefix's element before its last
    counted = prefixes.columns()
    return {
        "support": counted["support"],
        "share": counted["share"],
        "conversion": Figures(conversions, ".1%"),
        "lost": Numbers(before - supports),
        **step_spreads(prefixes, supports, db, budget).columns(departures, db.clock, where=steps > 1),
        "step": Numbers(steps),
        "element": PatternTexts(each_element(prefixes.patterns.take([-1]))),
    }
