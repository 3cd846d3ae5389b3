"""The run of a search, wherever the sequences are."""

import contextlib
import functools
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from gspx._util.arrays import Int64s
from gspx.api.patterns import Patterns
from gspx.counting.backends import supports_counter
from gspx.counting.extended import extended_sequences
from gspx.counting.interface import Counter
from gspx.counting.matcher import Matcher
from gspx.data.database import Database
from gspx.errors import LimitError
from gspx.model.clock import Clock
from gspx.model.measure import Measure
from gspx.model.patterns import PatternSet
from gspx.options.plan import Plan
from gspx.options.progress import reporting
from gspx.search.findings import Findings
from gspx.search.narrowing import narrowed
from gspx.search.running import search


class Source(Protocol):
    """A Database, or the partitions of a cluster."""

    labels: Sequence[Hashable]
    clock: Clock
    db: Database | None  # for the result to keep
    is_narrowed: bool  # whether the counter saw less than all the data

    def measure(self, plan: Plan) -> Measure:
        """Of all the data."""

    def counter(self, plan: Plan) -> AbstractContextManager[Counter]:
        """Over the extended sequences, narrowed to the query."""

    def count(self, plan: Plan, patterns: PatternSet) -> Int64s:
        """Supports in all the data, whatever limit has been reached."""


class LocalSource:
    def __init__(self, db: Database) -> None:
        self.db: Database | None = db
        self._db, self.labels, self.clock = db, db.labels, db.clock
        self.is_narrowed = False

    def measure(self, plan: Plan) -> Measure:
        return plan.constraints.measure(self._db)

    @contextlib.contextmanager
    def counter(self, plan: Plan) -> Iterator[Counter]:
        def prepare(db: Database) -> Database:
            whole = extended_sequences(db, plan.constraints, plan.budget)
            part = narrowed(whole, plan.constraints, plan.query, plan.budget)
            self.is_narrowed = part is not whole
            return part

        yield supports_counter(self._db, plan.constraints, plan.budget, plan.backend, prepare)

    def count(self, plan: Plan, patterns: PatternSet) -> Int64s:
        return Matcher(self._db, patterns, plan.constraints, plan.budget.unlimited(), plan.backend).supports()


def run_search(source: Source, plan: Plan) -> Patterns:
    """`plan` is spelled for the source's labels. A `LimitError` has `Patterns` as its `partial`."""
    measure = source.measure(plan)

    def result(findings: Findings) -> Patterns:
        patterns, levels, has_rule_supports = findings
        # Most results are never asked for rules, so what only they need can wait.
        count: Callable[[PatternSet], Int64s] | None = None
        if source.is_narrowed or not has_rule_supports:
            count = functools.partial(source.count, plan)
        query = plan.query.options(measure)
        found = Patterns(patterns, measure, plan.constraints, query, levels, count)
        found.db = source.db
        return found

    try:
        return result(_search(source, plan))
    except LimitError as error:
        message, partial = str(error), error.partial
    # A new error, as the old one's traceback holds the counter and all its tables.
    failure = LimitError(message)
    failure.partial = result(partial or Findings(PatternSet.empty()))
    raise failure


def _search(source: Source, plan: Plan) -> Findings:
    with source.counter(plan) as counter, reporting(plan.progress) as progress, plan.budget.team.kept():
        return search(counter, plan, progress)
