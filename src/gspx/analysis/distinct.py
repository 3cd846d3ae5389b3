"""The rows of a contrast that do not say again what a better row has said."""

import numpy as np

from gspx._util.arrays import Int64s, rows_of
from gspx.analysis.contrast import ContrastTable
from gspx.analysis.significance import ALPHA
from gspx.counting.matcher import Matcher
from gspx.data.database import Database
from gspx.options.plan import Plan

_ALIKE = 0.8  # the correlation of two patterns' holders
_EXPLAINED = 0.5  # of a row's difference between its group and the rest
_MINOR = 0.25  # of another row's


def distinct_rows(table: ContrastTable, db: Database, plan: Plan, most: int) -> Int64s:
    """The first significant rows, less those that a kept row makes redundant.

    That is so if nearly the same sequences hold the two, or just the others do. Where they share an item, it
    is also so if the row's difference is minor beside the kept one's, or if such kept rows together account
    for half of it, each by least squares.
    """
    table = table[: np.count_nonzero(table.numbers("p_value") < ALPHA)]
    patterns, n, supports = table.source.patterns, len(db), table.supports()
    totals, groups = supports.sum(axis=1), table.group_codes()
    # Each of these is n times a covariance of flags, over the sequences.
    variances = totals * (1 - totals / n)
    with_groups = supports - totals[:, None] * np.array(table.sizes) / n
    own = with_groups[np.arange(len(table)), groups]
    items, element_offsets, pattern_offsets = patterns.flat()
    owners = rows_of(element_offsets[pattern_offsets])

    def matcher(data: Database, rows: Int64s) -> Matcher:
        return Matcher(data, patterns.take(rows), plan.constraints, plan.budget, plan.backend)

    kept: list[int] = []
    left, explained = np.arange(len(table)), np.zeros(len(table))
    while len(left) and len(kept) < most:
        kept.append(best := int(left[0]))
        holders, left = db.take(matcher(db, left[:1]).sequences()[0]), left[1:]
        with_best = matcher(holders, left).supports() - totals[left] * totals[best] / n
        is_related = np.isin(left, owners[np.isin(items, items[owners == best])])
        through_best = with_best / variances[best] * with_groups[best, groups[left]]
        explained[left] += is_related * np.maximum(through_best / own[left], 0)
        is_alike = with_best**2 >= _ALIKE**2 * variances[left] * variances[best]
        is_minor = is_related & (np.abs(own[left]) < _MINOR * np.abs(with_groups[best, groups[left]]))
        left = left[~is_alike & ~is_minor & (explained[left] < _EXPLAINED)]
    return np.array(kept, np.int64)
