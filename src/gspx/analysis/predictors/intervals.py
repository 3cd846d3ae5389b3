"""How far the true effect of a row may lie from the one that was measured."""

import math

import numpy as np
from scipy import special

from gspx._util.arrays import Flags, Floats
from gspx.analysis.predictors.fitting import Fit, dot

_RARER = 10  # the unseen value is the most extreme in a sample this many times as large


def interval(fit: Fit, part: Floats, holds: Flags, chance: float) -> tuple[float, float]:
    """For the coefficient of a pattern with this new part. It misses with this chance, half at each end.

    The error is a weighted sum of residuals, so the sequences with and without the pattern each bring their
    own variance and skew. A few sequences may all happen to lack a rare value, and would then seem certain.
    So each side also gets half a sequence with such a value, as in Jeffreys's interval for a share.
    """
    effect = fit.coefficient(part)
    residuals, weights = fit.residuals - effect * part, part / dot(part, part)
    is_label = np.isin(fit.outcome, [fit.outcome.min(), fit.outcome.max()]).all()
    errors = weights * residuals * math.sqrt(len(part) / max(len(part) - fit.rank - 1, 1))
    # Two labels have the variance that their shares imply. That of a few numbers is itself in doubt.
    freedom = np.inf if is_label else int(min(holds.sum(), (~holds).sum()))
    ends = []
    for direction in (-1, 1):
        unseen = []
        for side, sign in ((holds, direction), (~holds, -direction)):
            size = np.count_nonzero(side)
            if is_label:
                far = (sign * fit.outcome).max() - sign * fit.outcome[side].mean()
            else:
                far = np.quantile(sign * residuals, 1 - 1 / (_RARER * size))
            unseen.append(max(far, (sign * residuals[side]).max()) / size)
        ends.append(effect + direction * _margin(direction * errors, np.array(unseen), chance / 2, freedom))
    # Beside other columns, a coefficient may exceed a difference of two shares.
    most = float(np.ptp(fit.outcome)) if is_label and fit.rank == 1 else math.inf
    return max(ends[0], -most), min(ends[1], most)


def _margin(errors: Floats, unseen: Floats, chance: float, freedom: float) -> float:
    """An upper quantile of the sum in the Bayesian bootstrap, by Cornish and Fisher's expansion."""
    variance = dot(errors, errors) + dot(unseen, unseen) / 2
    third = 2 * dot(errors, errors * errors) + dot(unseen, unseen * unseen)
    if not variance:
        return 0.0
    z, t = -special.ndtri(chance), -special.stdtrit(freedom, chance)
    return float(unseen.sum() / 2 + t * math.sqrt(variance) + max(third / variance, 0) * (z * z - 1) / 6)
