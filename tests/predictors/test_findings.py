"""What is there is found once, and what is not there is not found."""

import itertools

import numpy as np
import pytest
from scipy import stats

import gspx
from gspx import predictors
from gspx.analysis.predictors.permutation import tail

NOISE = {
    "normal": lambda rng, n: rng.normal(size=n),
    "10% ones": lambda rng, n: rng.random(n) < 0.1,
    "2% ones": lambda rng, n: rng.random(n) < 0.02,
    "log-normal": lambda rng, n: rng.lognormal(0, 2, n),
    "mostly zero": lambda rng, n: (rng.random(n) < 0.1) * rng.pareto(1.5, n),
}
# Pattern, the share of sequences that it is put into, and its effect on a number and on a chance.
PLANTED = [((0, 1), 0.2, 1.0, 0.3), ((2, 3), 0.15, -1.0, -0.25), ((4, 5, 6), 0.003, 4.0, 1.0)]


def as_log(rows):
    return gspx.Database.from_arrays(
        rows.ravel(), np.arange(rows.size + 1), np.arange(len(rows) + 1) * rows.shape[1]
    )


def planted(seed, kind, n=12_000):
    """Their items are as common elsewhere as any. With what chance adds, 0.5% hold the third pattern."""
    rng = np.random.default_rng(seed)
    rows = rng.integers(0, 30, (n, 8))
    for items, share, *_ in PLANTED:
        for row in rng.choice(n, round(share * n), replace=False):
            rows[row, np.sort(rng.choice(8, len(items), replace=False))] = items
    db = as_log(rows)
    holds = gspx.evaluate(db, [items for items, *_ in PLANTED]).matches().toarray()
    if kind == "number":
        return db, holds @ [effect for *_, effect, _ in PLANTED] + rng.normal(size=n)
    return db, rng.random(n) < 0.3 + holds @ [effect for *_, effect in PLANTED]


def finds_just_those(seed, kind):
    found = predictors(*planted(seed, kind), min_support="0.2%", max_items=4, seed=seed, n_jobs=1)
    expected = [(tuple((item,) for item in items), effect > 0) for items, _, effect, _ in PLANTED]
    return sorted((row.elements, row.effect > 0) for row in found) == expected


@pytest.mark.parametrize("kind", ["number", "label"])
def test_planted_effects_are_found(kind):
    assert finds_just_those(0, kind)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["number", "label"])
def test_planted_effects_are_found_in_nine_runs_of_ten(kind):
    assert sum(finds_just_those(seed, kind) for seed in range(20)) >= 18


def runs_with_a_row(noise, runs):
    count = 0
    for seed in range(runs):
        rng = np.random.default_rng(seed)
        db = as_log(rng.integers(0, 10, (1000, 6)))
        count += len(predictors(db, noise(rng, len(db)), max_items=3, seed=seed, n_jobs=1)) > 0
    return count


@pytest.mark.parametrize("runs", [20, pytest.param(200, marks=pytest.mark.slow)])
@pytest.mark.parametrize("noise", NOISE)
def test_noise_gives_an_empty_table(noise, runs):
    assert runs_with_a_row(NOISE[noise], runs) <= runs // 20


def test_what_follows_the_event_is_never_found():
    rng = np.random.default_rng(0)
    sequences = rng.choice(list("abcdef"), (600, 5)).tolist()
    for sequence in sequences:
        if rng.random() < (0.7 if "a" in sequence else 0.1):
            sequence += [{"stop", "along"}, "after", "b"]
    for holdout in (0.3, 0):
        found = predictors(sequences, event="stop", holdout=holdout)
        assert found[0].elements == (("a",),)
        assert len(found) == (1 if holdout else 10)
        assert {item for row in found for element in row.elements for item in element} <= set("abcdef")


@pytest.mark.parametrize("runs", [3, pytest.param(60, marks=pytest.mark.slow)])
@pytest.mark.parametrize("lengths", [(20, 21), (3, 31)], ids=str)
@pytest.mark.parametrize("put", [False, True], ids=["drawn", "put"])
def test_being_cut_short_at_the_event_is_no_finding(lengths, put, runs):
    count = 0
    for seed in range(runs):
        rng = np.random.default_rng(seed)
        sequences = [rng.integers(put, 30, length).tolist() for length in rng.integers(*lengths, 2000)]
        for sequence in sequences[: 800 * put]:
            sequence[rng.integers(len(sequence))] = 0
        count += len(predictors(sequences, event=0, max_items=2, n_jobs=1)) > 0
    assert count <= runs // 20


@pytest.mark.parametrize("is_last", [False, True], ids=["on the way", "at the end"])
def test_a_harmful_and_a_protective_step_before_the_event_are_found(is_last):
    rng = np.random.default_rng(0)
    sequences = [rng.choice(list("abcdef"), length).tolist() for length in rng.integers(6, 12, 3000)]
    for sequence in sequences:
        chance = 0.4
        for step, effect in (("check", -0.3), ("slip", 0.3)):
            if rng.random() < 0.4:
                sequence.insert(rng.integers(4), step)
                chance += effect
        if rng.random() < chance:
            sequence.insert(len(sequence) if is_last else rng.integers(5, len(sequence)), "fail")
    found = predictors(sequences, event="fail", max_items=1)
    assert sorted((row.elements[0][0], row.effect > 0) for row in found) == [("check", False), ("slip", True)]


@pytest.mark.parametrize("after", [[], ["close"]], ids=["last", "then closed"])
def test_another_ending_is_no_finding(after):
    rng = np.random.default_rng(0)
    sequences = [rng.choice(list("abc"), length).tolist() for length in rng.integers(4, 9, 1000)]
    for sequence in sequences:
        sequence += [["approved"], ["declined", *after], []][rng.integers(3)]
    assert not predictors(sequences, event="approved", max_items=2)


@pytest.mark.parametrize("length", [1, 6])
def test_a_step_that_rules_the_event_out_while_all_goes_on_is_found(length):
    course = ["visit"] * length
    sequences = [
        ["vaccine", *course],
        ["placebo", *course, "ill"],
        ["placebo", *course],
        ["none", *course, "ill"],
    ]
    (row, *_) = predictors(sequences * 100, event="ill", exclude=["placebo", "none"])
    assert row.elements == (("vaccine",),) and row.effect < 0


def test_the_step_just_before_the_event_is_found():
    sequences = [["view", "cart", "buy"], ["view"]] * 50
    assert [row.elements for row in predictors(sequences, event="buy")] == [(("cart",),)]


def test_what_is_adjusted_for_is_not_found():
    rng = np.random.default_rng(0)
    lengths = rng.integers(1, 20, 1500)
    sequences = [rng.integers(0, 12, length).tolist() for length in lengths]
    # The outcome's spread grows with its mean, as that of a duration does.
    outcome = lengths * rng.exponential(size=len(lengths))
    assert len(predictors(sequences, outcome, max_items=3))
    assert not len(predictors(sequences, outcome, max_items=3, adjust=lengths))


def test_a_row_that_only_mends_a_sum_of_effects_is_dropped():
    rng = np.random.default_rng(0)
    sequences = [[item for item in "ab" if rng.random() < 0.4] for _ in range(400)]
    outcome = [bool(sequence) for sequence in sequences]
    assert len(predictors(sequences, outcome, holdout=0)) == 3
    assert {row.elements for row in predictors(sequences, outcome)} == {(("a",),), (("b",),)}


@pytest.mark.parametrize(
    ("n", "ones", "m", "hits"),
    [(300, 30, 5, 3), (300, 5, 4, 1), (300, 150, 150, 90), (9000, 90, 45, 20), (20, 10, 10, 10)],
)
def test_the_tail_for_two_labels_is_near_fishers(n, ones, m, hits):
    values = np.arange(n) < ones
    chosen = (np.arange(n) >= ones - hits) & (np.arange(n) < ones - hits + m)
    ratio = tail(1.0 * values, chosen, np.zeros(n, int), 1) / stats.hypergeom.sf(hits - 1, n, ones, m)
    assert 0.85 < ratio < 2


@pytest.mark.parametrize("noise", ["normal", "log-normal"])
def test_the_tail_within_strata_is_a_little_above_that_of_all_shuffles(noise):
    values, strata = NOISE[noise](np.random.default_rng(0), 24), np.arange(24) // 12
    halves = list(itertools.combinations(range(12), 3)), list(itertools.combinations(range(12, 24), 5))
    shuffles = np.array([[*first, *second] for first, second in itertools.product(*halves)])
    shuffles = shuffles[np.argsort(-values[shuffles].sum(axis=1))]
    for rank in (1, 100, 1000, 8000):
        chosen = np.isin(np.arange(24), shuffles[rank - 1])
        assert 0.85 < tail(values, chosen, strata) / (rank / len(shuffles)) < 8
