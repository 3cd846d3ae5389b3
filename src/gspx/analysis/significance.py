"""Whether groups differ in how often they hold a pattern.

If they do not, a pattern's holders are spread over the groups as by drawing without replacement.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import special

from gspx._util.arrays import Floats, Int64s, Ints, blocks

ALPHA = 0.05
CELLS_AT_ONCE = 1 << 15


class ExactTest:
    """For groups of these sizes. `check` is called often."""

    def __init__(self, sizes: Int64s, check: Callable[[], None] = lambda: None) -> None:
        self._sizes, self._n, self._check = sizes, int(sizes.sum()), check
        self._log_factorial = special.gammaln(np.arange(self._n + 1) + 1)

    def p_values(self, supports: Ints) -> Floats:
        """Fisher's two-sided test, for each row of supports.

        With more than two groups, the group whose support is least likely is tested against the rest,
        and the p-value is multiplied by the number of groups that could have been.
        """
        n_groups, totals = len(self._sizes), supports.sum(axis=1, dtype=np.int64)
        tested = self.least_likely(supports)[0] if n_groups > 2 else np.zeros(len(totals), np.int64)
        observed, found = supports[np.arange(len(totals)), tested], np.empty(len(totals))
        # Patterns of equal total share one distribution, which SciPy would work out again for each.
        for key, rows in self._alike((totals << 32) + self._sizes[tested]):
            found[rows] = self._fisher(observed[rows], key >> 32, key & 0xFFFFFFFF)
        return np.minimum(found * (n_groups if n_groups > 2 else 1), 1)

    def least_likely(self, supports: Ints) -> tuple[Int64s, Floats]:
        """For each row of supports: the group whose support is least likely, and the log of its chance."""
        groups, chances = np.empty(len(supports), np.int64), np.empty(len(supports))
        for part in blocks(0, len(supports), CELLS_AT_ONCE // len(self._sizes)):
            self._check()
            totals = supports[part].sum(axis=1, dtype=np.int64, keepdims=True)
            each = self._log_chance(supports[part], totals, self._sizes)
            groups[part], chances[part] = each.argmin(axis=1), each.min(axis=1)
        return groups, chances

    def chance_of_reaching(self, totals: Int64s, thresholds: Int64s) -> Floats:
        """A lower bound on the chance that a pattern of each total reaches some group's threshold."""
        found = np.ones(len(totals))
        sizes, least = self._sizes[:, None], thresholds[:, None]
        for total, rows in self._alike(totals):
            if total > (thresholds - 1).sum():
                break  # some group must
            # Each tail is summed from the threshold away from the mean, until its terms no longer count.
            means = total * sizes / self._n
            is_above, steps = least > means, np.arange(int(8 * means.max() ** 0.5) + 30)
            outcomes = np.where(is_above, least + steps, least - 1 - steps)
            possible = outcomes.clip(np.maximum(0, total + sizes - self._n), np.minimum(total, sizes))
            tails = np.exp(self._log_chance(possible, total, sizes)).sum(axis=1, where=outcomes == possible)
            chances = np.where(is_above[:, 0], tails, 1 - tails).clip(0, 1)
            # A holder in one group is in no other, so all miss less often than if they were independent.
            with np.errstate(divide="ignore"):
                found[rows] = -np.expm1(np.log1p(-chances).sum())
        return found

    def _fisher(self, observed: Ints, total: int, size: int) -> Floats:
        # By Bernstein's bound, an outcome further than this from the mean is less likely than any float.
        mean = total * size // self._n
        reach = int(40 * mean**0.5) + 550
        lo = max(0, total + size - self._n, mean - reach)
        chances = np.exp(self._log_chance(np.arange(lo, min(total, size, mean + reach) + 1), total, size))
        rising = np.sort(chances)
        as_rare = rising.searchsorted(chances.take(observed - lo, mode="clip") * (1 + 1e-7), "right")
        found: Floats = rising.cumsum()[as_rare - 1] / rising.sum()
        return found

    def _log_chance(self, inside: Ints, total: Any, size: Any) -> Floats:
        """That `inside` of `total` holders are in a group of this size."""
        log_factorial = self._log_factorial

        def log_ways(n: Any, k: Any) -> Floats:
            ways: Floats = log_factorial[n] - log_factorial[k] - log_factorial[n - k]
            return ways

        return log_ways(size, inside) + log_ways(self._n - size, total - inside) - log_ways(self._n, total)

    def _alike(self, keys: Int64s) -> Iterator[tuple[int, Int64s]]:
        """Each distinct key, in rising order, with the rows that have it."""
        order = np.argsort(keys)
        distinct, starts = np.unique(keys[order], return_index=True)
        for key, rows in zip(distinct.tolist(), np.split(order, starts[1:]), strict=False):
            self._check()
            yield key, rows


def holm(p: Floats) -> Floats:
    """Correct for the number of tests.

    >>> holm(np.array([0.04, 0.01, 0.5])).tolist()
    [0.08, 0.03, 0.5]
    """
    order = np.argsort(p)
    corrected = np.empty(len(p))
    corrected[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
    return corrected


def corrected(p: Floats, of_choice: Floats, log_family: Floats) -> Floats:
    """Correct for the number of patterns, and for their having been chosen, which has the chance `of_choice`.

    A rare pattern reaches the least support only by the luck that also makes its p-value small. So Holm's
    method gets the p-value given that the pattern was chosen. That would hide even a stark finding in a
    pattern that barely reaches it. Such a pattern keeps Bonferroni's correction over all that could have
    been written down, whose logarithm is `log_family`.
    """
    given_choice = np.divide(p, of_choice, out=np.ones(len(p)), where=p < of_choice)
    with np.errstate(divide="ignore"):
        over_all = np.exp(np.minimum(np.log(p) + log_family, 0))
    found: Floats = np.minimum(holm(given_choice), over_all)
    return found
