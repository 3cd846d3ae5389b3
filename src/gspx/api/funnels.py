"""`funnel`"""

from collections.abc import Iterable
from typing import Any, Unpack

from gspx.analysis.funnel import FunnelTable, stages
from gspx.api.answers import Answer
from gspx.api.mining import evaluate, given_patterns
from gspx.data.database import Database, as_database
from gspx.data.vocabulary import Vocabulary
from gspx.errors import InputError
from gspx.options.budget import Budget
from gspx.options.constraints import ConstraintOptions
from gspx.options.slips import warn_of_slips
from gspx.results.encoding import encode
from gspx.results.table import PatternTable
from gspx.tables.spelling import spell_one
from gspx.tables.tabular import Tabular


class Funnel(FunnelTable, Answer):
    """The result of `funnel`."""


def funnel(
    db: Database | Iterable[Any],
    steps: Iterable[Any],
    *,
    n_jobs: int | None = None,
    **constraints: Unpack[ConstraintOptions],
) -> Funnel:
    """For each prefix of the pattern `steps`: its support, the conversion from the prefix before, and how
    long its last step took. A step is an item, or a set of items that must come together. A result
    of one row brings its constraints.

    >>> funnel([["view", "cart", "pay"], ["view", "view", "cart"], ["view"]], ["view", "cart", "pay"])
    <Funnel: 3>
    support   share  conversion  lost  lower_quartile  median  upper_quartile  step  element
          3  100.0%                 0                                             1  (view)
          2   66.7%       66.7%     1               1       1               2     2  (cart)
          1   33.3%       50.0%     1               1       1               1     3  (pay)
    """
    if isinstance(steps, str | bytes):
        raise InputError(
            f'steps is a list of items, such as ["view", "cart", "pay"], not the text {steps!r:.60}'
        )
    db, is_table = as_database(db), isinstance(steps, Tabular)
    given, parsed = given_patterns("funnel", db, steps if is_table else [steps], constraints)
    if len(given) != 1:
        raise InputError(
            f"steps is one pattern, but this table has {len(given):,}: take a row, as in found[:1]"
        )
    elements = spell_one(given, 0)
    prefixes = encode([elements[:stop] for stop in range(1, len(elements) + 1)])
    found = evaluate(db, PatternTable(prefixes, parsed.measure(db), parsed), n_jobs=n_jobs)
    vocabulary = Vocabulary(db.labels, found.constraints.taxonomy)
    warn_of_slips(found.constraints, frozenset(found.labels), vocabulary, db.clock)
    table = Funnel.of_patterns(found, stages(found, db, Budget(n_jobs)))
    table.db = db
    return table
