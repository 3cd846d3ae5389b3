"""Options that are valid, but can hardly be what was meant."""

from collections.abc import Hashable, Iterator

from gspx._util.suggesting import MOST_SUGGESTIONS, no_item
from gspx.data.vocabulary import Vocabulary
from gspx.errors import warn
from gspx.model.clock import Clock
from gspx.model.measure import Measure
from gspx.options.constraints import Constraints, TimeLimits
from gspx.options.query import Query


def warn_of_slips(
    constraints: Constraints, named: frozenset[Hashable], vocabulary: Vocabulary, clock: Clock
) -> None:
    """`named` are the items that other options name."""
    for slip in (*_item_slips(constraints, named, vocabulary), *_time_slips(constraints, clock)):
        warn(slip)


def warn_if_out_of_reach(query: Query, measure: Measure) -> None:
    n, least = measure.n_sequences, query.threshold(measure)
    if measure.counts_repeats:
        return
    remedy = 'to count how often a pattern recurs, set counting="occurrences" (--counting occurrences)'
    if 0 < n < least:
        warn(f"min_support is {least:,}, but support counts sequences and the data has {n:,}: {remedy}")
    elif n == 1 and not isinstance(query.min_support, int):  # a count of 1 shows that this is known
        warn(f"the data is one sequence, so every support is 1: {remedy}")


def _item_slips(
    constraints: Constraints, named: frozenset[Hashable], vocabulary: Vocabulary
) -> Iterator[str]:
    if not len(vocabulary.labels):
        return
    if named := named | constraints.exclude:
        unknown = sorted(named.difference(vocabulary.labels, vocabulary.ancestors), key=repr)
        known = (vocabulary.labels, vocabulary.ancestors) if len(unknown) <= MOST_SUGGESTIONS else ((), ())
        yield from (no_item(name, *known) for name in unknown)
    if constraints.taxonomy and not vocabulary.ancestors:
        yield "the taxonomy has no parent for any item of the data"


def _time_slips(constraints: Constraints, clock: Clock) -> Iterator[str]:
    for name in TimeLimits._fields if clock.kind == "date" else ():
        if (limit := getattr(constraints, name)) and limit.is_duration and 0 < limit.amount < clock.tick:
            yield f"{name} is {limit}, less than the one day that these dates can tell apart"
