"""`top_k` without a guess at the support."""

import math
from collections.abc import Callable

import numpy as np

from gspx._util.arrays import Int32s
from gspx.errors import LimitError
from gspx.options.query import Query
from gspx.search.findings import Findings

_SHORT = 4  # items: the patterns up to this size are few at a high threshold
_FEW, _LONGEST_STEP = 2000, 8  # so few patterns take less time than another pass over the data


def top_k(search_at: Callable[[int], Findings], query: Query, least: int, item_supports: Int32s) -> Findings:
    """A search can raise its threshold only once it has k patterns, and from a low one it might never get
    that far. So it starts high, and starts again lower for as long as it finds too few.

    If the patterns are long, all shorter ones are met first, so it starts from the very top.
    """
    k, size = query.top_k or 0, max(query.min_items or 1, query.min_elements or 1)
    if size == 1 and not (query.condenses or query.filter_items) and k <= len(item_supports):
        least = max(least, int(np.partition(item_supports, -k)[-k]))  # single items would do
    most = int(item_supports.max(initial=0))
    starts = [most, most * 9 // 10] * (size > _SHORT) + [most * 2 // 3]
    threshold, earlier = max(least, starts[0]), None
    while True:
        try:
            found = search_at(threshold)
        except LimitError as error:
            # Both are the first rows of the answer.
            if earlier and (not error.partial or len(earlier.patterns) > len(error.partial.patterns)):
                error.partial = earlier
            raise
        if threshold == least or len(found.patterns) == k:
            return found
        listed = sum(level.frequent for level in found.levels)
        lower = int(threshold / _step(listed, k, is_risky=size > _SHORT or query.condenses))
        threshold, earlier = max(least, next((s for s in starts if s < threshold), lower)), found


def _step(listed: int, k: int, is_risky: bool) -> float:
    """By what factor the threshold falls. Patterns multiply as it does, about with its third power."""
    safe = 2 if listed < k else 1.25
    return safe if is_risky else max(safe, min(math.cbrt(max(_FEW, 8 * k) / (listed + 1)), _LONGEST_STEP))
