"""What leads to an outcome."""

from collections.abc import Iterable
from typing import Any, Unpack

from gspx.analysis.predictors.outcomes import adjust_columns, event_outcome, given_outcome
from gspx.analysis.predictors.selection import Selection, select
from gspx.analysis.predictors.table import PredictorTable
from gspx.api.answers import Answer
from gspx.data.aligning import ids_of
from gspx.data.database import Database, as_database
from gspx.errors import InputError, LimitError
from gspx.model.durations import LimitLike
from gspx.model.patterns import PatternSet
from gspx.model.quantities import exact_share, parse_seed, positive
from gspx.options.constraints import ConstraintOptions
from gspx.options.plan import Backend, Plan, check_names
from gspx.options.query import SupportLike


class PredictorOptions(ConstraintOptions, total=False):
    backend: Backend
    n_jobs: int | None
    memory_limit: int | str | None
    timeout: LimitLike | None


class Predictors(PredictorTable, Answer):
    """The result of `predictors`."""


def predictors(
    db: Database | Iterable[Any],
    outcome: Any = None,
    top_k: int = 10,
    min_support: SupportLike = "1%",
    max_items: int | None = 5,
    holdout: float | str = 0.3,
    seed: int = 0,
    adjust: Any = None,
    *,
    event: Any = None,
    observe: LimitLike | None = None,
    **options: Unpack[PredictorOptions],
) -> Predictors:
    """The few patterns that say most about an outcome, each adding to those before it.

    >>> found = predictors([["a", "b"], ["b", "a"], ["a"], ["b"]], [7, 2, 2, 2], holdout=0)
    >>> [(row.elements, round(row.effect)) for row in found]
    [((('a',), ('b',)), 5)]

    outcome: a number, a duration or one of two labels for each sequence: in their order, by their ids, or
        `db.durations()`. By default it is the `group` column that the data was read with. Of two labels, the
        rarer is explained, unless their words decide it: "yes" is, and "no" or "normal" is not.
    event: in place of an outcome, whether a sequence holds one of these items. Only what came before is seen.
    observe: with `event`, see only this much of each sequence, and leave out those that met it, or ended,
        by then.
    min_support: a count, or a share, of the sequences that are not held out.
    holdout: the share of the sequences on which rows are tested and not chosen; `seed` picks them. Rows with
        a p-value of 0.05 or more are dropped. With 0, all are kept, and have no p-values or intervals.
    adjust: what is known already: a column, a table, or a mapping from names to columns.

    The other options are those of `mine`. A `LimitError` has the rows found by then as its `partial`.
    """
    plan, share = parse_options(top_k, min_support, max_items, holdout, seed, **options)
    if event is not None and outcome is not None:
        raise InputError("give an outcome or an event, not both")
    if event is None and observe is not None:
        raise InputError("observe needs event: with an outcome of your own, pass db.first(length)")
    ids, db = ids_of(db), as_database(db)
    plan = plan.for_data(db.labels, db.clock)
    if event is None:
        question = given_outcome(db, ids, outcome)
    else:
        question = event_outcome(db, event, observe, plan.constraints)
    known = adjust_columns(adjust, db, ids, question)
    try:
        selection = select(question, known, plan, share, int(seed))
    except LimitError as early:
        selection = Selection(PatternSet.empty(), [], str(early))
    table = Predictors.of(selection, question, plan.constraints, tested=share > 0)
    if selection.limit:
        error = LimitError(selection.limit)
        error.partial = table
        raise error
    return table


def parse_options(
    top_k: Any, min_support: Any, max_items: Any, holdout: Any, seed: Any, **options: Any
) -> tuple[Plan, float]:
    """The plan, and the share to hold out."""
    check_names("predictors", options, PredictorOptions.__annotations__)
    given: Any = {**options, "top_k": positive("top_k", top_k), "max_items": max_items}
    if given.get("counting") == "occurrences":
        raise InputError('predictors compares the sequences with and without a pattern: leave out "counting"')
    if (share := exact_share(holdout)) is None or not 0 <= share < 1:
        raise InputError(
            f'holdout must be a share from 0 to below 1, such as 0.3 or "30%", not {holdout!r:.60}'
        )
    parse_seed(seed)
    return Plan.parse("predictors", min_support, given), float(share)
