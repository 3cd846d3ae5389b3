"""`motifs`: the few patterns that describe the data."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Unpack

import numpy as np

from gspx.analysis.motifs import MotifTable
from gspx.api.answers import Answer
from gspx.counting.extended import extended_sequences
from gspx.counting.matcher import Matcher
from gspx.data.database import Database, as_database
from gspx.data.vocabulary import Vocabulary
from gspx.errors import LimitError
from gspx.model.durations import LimitLike
from gspx.model.levels import LevelStats
from gspx.model.quantities import positive
from gspx.options.budget import Budget, BudgetOptions
from gspx.options.constraints import Constraints
from gspx.options.plan import check_names
from gspx.options.progress import ProgressLike, check_progress, reporting
from gspx.options.slips import warn_of_slips
from gspx.results.encoding import encode
from gspx.results.table import PatternTable
from gspx.search.motifs.search import Found, passes
from gspx.tables.columns import Numbers


class Motifs(MotifTable, Answer):
    """The result of `motifs`."""


class MotifOptions(BudgetOptions, total=False):
    max_gap: LimitLike | None
    exclude: Any
    top_k: int | None
    progress: ProgressLike


class MotifPlan(NamedTuple):
    constraints: Constraints
    top_k: int | None
    budget: Budget
    progress: ProgressLike

    @classmethod
    def parse(cls, options: MotifOptions) -> "MotifPlan":
        check_names("motifs", options, MotifOptions.__annotations__)
        top_k = options.get("top_k")
        return cls(
            Constraints.parse({"max_gap": options.get("max_gap"), "exclude": options.get("exclude")}),
            None if top_k is None else positive("top_k", top_k),
            Budget.parse(options),
            check_progress(options.get("progress")),
        )


def motifs(db: Database | Iterable[Any], **options: Unpack[MotifOptions]) -> Motifs:
    """Find what recurs, together or in order, far more often than the items' frequencies explain.

    >>> visits = [["home", f"page {n}", "cart", "pay", "home"] for n in range(50)]
    >>> [(motif.pattern, motif.uses) for motif in motifs(visits, exclude="home")]
    [('(cart) → (pay)', 50)]

    Each row has its `uses`, its `support` and the `bits` that it saves in describing the data. The search
    is a heuristic, but gives the same rows on every run.

        max_gap: an element comes at most this after the one before it.
        exclude: these items are taken out of the data.
        top_k: only the first k rows.
        n_jobs, progress, max_patterns, memory_limit, timeout: as in `mine`, with passes for levels.
    """
    plan, db = MotifPlan.parse(options), as_database(db)
    vocabulary = Vocabulary(db.labels, None)
    constraints, budget = vocabulary.translate(plan.constraints), plan.budget
    warn_of_slips(constraints, frozenset(), vocabulary, db.clock)
    max_gap = constraints.in_ticks(db).max_gap
    found: list[Found] = []
    try:
        with reporting(plan.progress, "looking for motifs", _status) as progress:
            for latest, stats in passes(extended_sequences(db, constraints, budget), max_gap, budget):
                if len(latest) > budget.max_patterns:
                    raise LimitError(f"there are more than {budget.max_patterns:,} motifs (max_patterns)")
                found = latest[: plan.top_k]
                if progress:
                    progress(stats)
            budget.memory.release("the events", "the motifs")
            table = _table(db, found, constraints, budget)
            if not len(db.items):
                table.verdict = f"The data has no {'events' if len(db) else 'sequences'} to search."
            elif not table:
                table.verdict = "Nothing recurs far more often than the items' frequencies explain."
            return table
    except LimitError as error:
        cause = str(error).partition(": ")[0]  # the rest is advice for `mine`
    # A new error, as the old one's traceback holds the search and all its arrays.
    failure = LimitError(f"{cause}: raise that limit, or search a part of the data")
    failure.partial = _table(db, found, constraints, budget.unlimited())
    raise failure


def _status(stats: LevelStats) -> str:
    return f"pass {stats.size}: {stats.frequent:,} motifs ({stats.seconds:.1f} s); refining them"


def _table(db: Database, found: Sequence[Found], constraints: Constraints, budget: Budget) -> Motifs:
    patterns = encode(found)
    if found:
        patterns.trie.support[patterns.nodes] = Matcher(db, patterns, constraints, budget).supports()
    columns = {
        "uses": Numbers(np.array([motif.uses for motif in found], np.int64)),
        "support": Numbers(patterns.supports),
        "bits": Numbers(np.array([motif.bits for motif in found], np.float64), ".0f"),
    }
    table = Motifs.of_patterns(PatternTable(patterns, constraints.measure(db), constraints), dict(columns))
    table.db = db
    table.places = {node: motif.places for node, motif in zip(patterns.nodes.tolist(), found, strict=True)}
    return table
