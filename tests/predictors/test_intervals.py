"""The intervals hold the true effects as often as they say."""

import pickle

import numpy as np
import pytest
from scipy import stats

import gspx
from gspx.analysis.predictors.fitting import Fit
from gspx.analysis.predictors.intervals import interval

# An outcome for sequences with and without a pattern, and the true effect.
OUTCOMES = {
    "normal": (lambda rng, holds: holds + rng.normal(size=len(holds)), 1),
    "unequal spreads": (lambda rng, holds: holds + rng.normal(0, 1 + 4 * holds), 1),
    "skewed": (lambda rng, holds: rng.exponential(1 + 2 * holds), 2),
    "even odds": (lambda rng, holds: 1.0 * (rng.random(len(holds)) < 0.3 + 0.3 * holds), 0.3),
    "rare": (lambda rng, holds: 1.0 * (rng.random(len(holds)) < 0.02 + 0.1 * holds), 0.1),
    "nearly certain": (lambda rng, holds: 1.0 * (rng.random(len(holds)) < 0.02 + 0.95 * holds), 0.95),
}


@pytest.mark.parametrize("runs", [100, pytest.param(2000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("n_holders", [10, 100])
@pytest.mark.parametrize("kind", OUTCOMES)
def test_coverage_and_width(kind, n_holders, runs):
    (draw, truth), rng, holds = OUTCOMES[kind], np.random.default_rng(0), np.arange(300) < n_holders
    found = []
    for _ in range(runs):
        fit = Fit(draw(rng, holds), rng.normal(holds, size=(1, len(holds))))
        part = fit.new_part(holds)
        found.append([fit.coefficient(part), *interval(fit, part, holds, 0.05)])
    effects, lows, highs = np.array(found).T
    assert ((truth < lows) | (highs < truth)).sum() <= stats.binom.isf(0.01, runs, 0.05)
    assert np.median(highs - lows) < 2 * 3.92 * effects.std()


@pytest.mark.slow
def test_rows_that_only_just_pass_are_covered_too():
    shown = missed = 0
    for seed in range(200):
        rng = np.random.default_rng(seed)
        holds = rng.random((1000, 10)) < 0.3
        sequences = [[set(row.nonzero()[0].tolist())] for row in holds]
        outcome = holds.sum(axis=1) / 4 + rng.normal(size=1000)
        found = gspx.predictors(sequences, outcome, max_items=1, n_jobs=1)
        shown, missed = shown + len(found), missed + any(not row.low < 0.25 < row.high for row in found)
    assert 200 < shown < 1000
    assert missed <= 10


def test_a_perfect_split_is_not_certain():
    (row,) = gspx.predictors([["view", "cart", "buy"], ["view"]] * 50, event="buy")
    assert 0.4 < row.low < 0.8 and row.effect == pytest.approx(1) and row.high == pytest.approx(1)


def test_rows_that_were_not_tested_have_no_interval():
    found = gspx.predictors([["a"], ["b"]] * 3, [1, 0] * 3, holdout=0)
    assert (found[0].low, found[0].high, found.n_held_out) == (None, None, 0)
    assert "low" not in found.to_polars()


def test_a_slice_keeps_the_data_and_a_pickle_does_not():
    found = gspx.predictors([["a", "private"], ["a", "b"], ["c"]] * 40, [1, 1, 0] * 40)[:1]
    assert (len(found.db), found.outcome.sum(), found.n_held_out) == (120, 80, 36)
    assert b"private" not in pickle.dumps(found)
    again = pickle.loads(pickle.dumps(found))
    assert again == found and again.db is None and again.outcome is None
