"""`top_k` without a guess at the support."""

import math
from typing import Protocol

import numpy as np

from gspx._util.arrays import Int32s
from gspx.errors import LimitError
from gspx.options.query import Query
from gspx.search.findings import Findings

_SHORT = 4  # items: the patterns up to this size are few at a high threshold
_FEW = 2000  # patterns, which take less time than another pass over the data
_LONGEST_STEP = 8


class Rounds(Protocol):
    def search_at(self, threshold: int) -> Findings: ...
    def try_at(self, threshold: int, most: int) -> Findings | None: ...


def top_k(rounds: Rounds, query: Query, least: int, item_supports: Int32s) -> Findings:
    """A search can raise its threshold only once it has k patterns, and from a low one it might never get
    that far. So it starts high, and starts again lower for as long as it finds too few.

    If the patterns are long, all shorter ones are met first, so it starts from the very top.
    """
    k, size = query.top_k or 0, max(query.min_items or 1, query.min_elements or 1)
    if size == 1 and not (query.condenses or query.filter_items) and k <= len(item_supports):
        least = max(least, int(np.partition(item_supports, -k)[-k]))  # single items would do
    most = int(item_supports.max(initial=0))
    starts = [most, most * 9 // 10] * (size > _SHORT) + [most * 2 // 3]
    threshold, goal = max(least, starts[0]), max(_FEW, 8 * k)
    found, may_leap = rounds.search_at(threshold), size <= _SHORT and not query.condenses
    while threshold > least and len(found.patterns) < k:
        # Patterns multiply as the threshold falls, so the steps get smaller once there are many.
        listed = sum(level.frequent for level in found.levels)
        step = threshold // 2 if listed < k else threshold * 4 // 5
        step = max(least, next((start for start in starts if start < threshold), step))
        # While they are few, a longer one is tried, as if they grew with its third power.
        leap = max(least, int(threshold / min(math.cbrt(goal / (listed + 1)), _LONGEST_STEP)))
        if may_leap and leap < step and (further := rounds.try_at(leap, 8 * goal)):
            threshold, found = leap, further
        else:
            may_leap &= leap >= step
            threshold, found = step, _search_after(found, rounds, step)
    return found


def _search_after(earlier: Findings, rounds: Rounds, threshold: int) -> Findings:
    try:
        return rounds.search_at(threshold)
    except LimitError as error:
        # Both are the first rows of the answer.
        if not error.partial or len(earlier.patterns) > len(error.partial.patterns):
            error.partial = earlier
        raise
