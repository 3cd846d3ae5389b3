"""`top_k` without a guess at the support."""

from collections.abc import Callable

from gspx.errors import LimitError
from gspx.search.findings import Findings


def top_k(search_at: Callable[[int], Findings], k: int, least: int, most: int, are_long: bool) -> Findings:
    """A search can raise its threshold only once it has k patterns, and from a low one it might never get
    that far. So it starts high, and starts again lower for as long as it finds too few.

    If the patterns `are_long`, all shorter ones are met first, so it starts from the very top.
    """
    starts = [most, most * 9 // 10] * are_long + [most * 2 // 3]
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
        # Patterns multiply as the threshold falls, so the steps get smaller once there are many.
        is_small = sum(level.frequent for level in found.levels) < k
        step = threshold // 2 if is_small else threshold * 4 // 5
        threshold, earlier = max(least, next((s for s in starts if s < threshold), step)), found
