"""Picks the counter for a call."""

import functools
import warnings
from collections.abc import Callable

from gspx.counting.definition import PythonCounter
from gspx.counting.interface import LocalCounter
from gspx.data.database import Database
from gspx.options.budget import Budget
from gspx.options.constraints import Constraints
from gspx.options.plan import Backend, check_backend


def counter_for(db: Database, constraints: Constraints, budget: Budget, backend: Backend) -> LocalCounter:
    """`db` holds extended sequences."""
    return _kind(constraints, backend)(db, constraints.in_ticks(db), budget, constraints.measure(db))


def supports_counter(
    db: Database,
    constraints: Constraints,
    budget: Budget,
    backend: Backend,
    prepare: Callable[[Database], Database],
) -> LocalCounter:
    """It gives only supports, as it may have merged equal sequences. `prepare` makes the extended ones."""
    kind, limits, measure = _kind(constraints, backend), constraints.in_ticks(db), constraints.measure(db)
    weights = None
    if kind.takes_weights:
        from gspx.counting.variants import distinct  # it needs the extension

        db, weights = distinct(db, limits, budget)
    counter = kind(prepare(db), limits, budget, measure)
    if weights is not None:
        counter.use_weights(weights)
    return counter


def _kind(constraints: Constraints, backend: Backend) -> type[LocalCounter]:
    compiled = {} if check_backend(backend) == "python" else _compiled()
    return compiled.get((backend, constraints.counting), PythonCounter)


@functools.cache
def _compiled() -> dict[tuple[str, str], type[LocalCounter]]:
    try:
        from gspx.counting.carrying.counter import CarryingCounter
        from gspx.counting.disjoint.counter import DisjointCounter, DisjointHashTreeCounter
        from gspx.counting.hashtree.counter import HashTreeCounter
    except ImportError as error:
        warnings.warn(
            f"gspx's compiled extension is missing ({error}), so it counts in pure Python, "
            "which is far slower. Install a wheel, or install again with a C compiler.",
            RuntimeWarning,
            stacklevel=5,
        )
        return {}
    return {
        ("auto", "sequences"): CarryingCounter,
        ("auto", "occurrences"): DisjointCounter,
        ("hashtree", "sequences"): HashTreeCounter,
        ("hashtree", "occurrences"): DisjointHashTreeCounter,
    }
