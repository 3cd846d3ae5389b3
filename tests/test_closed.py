"""The direct search for closed, maximal and long top-k patterns."""

import contextlib
import itertools
import math
from unittest import mock

import brute
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from strategies import Problem, label_lists, problems, some_of

import gspx
from bench import workloads
from gspx.options.budget import Budget
from gspx.options.memory import Memory

TWINS = [list(range(1000))] * 2


@contextlib.contextmanager
def method(allowance):
    """0 hands over to the direct search after the first level, and infinity never does."""
    with (
        mock.patch("gspx.search.running.allowance", lambda loop, query: allowance),
        mock.patch("gspx.search.closed.search._WORK", 300),  # so that threads split their walks
    ):
        yield


def directly(*arguments, **options):
    with method(0), mock.patch.multiple("gspx.counting.variants", _LEAST_EVENTS=0, _LEAST_SAVING=0):
        return gspx.mine(*arguments, **options)


def by_listing(*arguments, **options):
    with method(math.inf):
        return gspx.mine(*arguments, **options)


@st.composite
def repetitive_problems(draw):
    """Each sequence is one of a few, whole or less a transaction or an item. Brute force needs them short."""
    problem = draw(problems())
    most = 4 if "taxonomy" in problem.constraints else 7
    sequences, times = [], []
    for _ in range(draw(st.integers(2, 5))):
        row = draw(st.integers(0, min(len(problem.sequences), 3) - 1))
        dropped, left = draw(st.integers(0, 2 * most)), itertools.count()
        sequences.append(
            [[item for item in items if dropped != next(left) < most] for items in problem.sequences[row]]
        )
        times.append(problem.times and problem.times[row])
    return Problem(sequences, problem.times and times, problem.ties, problem.constraints)


OPTIONS = some_of(
    min_items=st.integers(1, 4),
    min_elements=st.integers(1, 2),
    max_items=st.integers(4, 6),
    max_elements=st.integers(2, 4),
    max_element_size=st.integers(1, 2),
    repeats=st.just(False),
    include=label_lists(1),
    starts_with=label_lists(),
    ends_with=label_lists(),
    top_k=st.integers(1, 6),
)


@settings(max_examples=500)
@given(repetitive_problems(), st.integers(1, 3), st.sampled_from(["closed", "maximal"]), st.data())
def test_against_brute_force(problem, min_support, mode, data):
    options = dict(itertools.islice(data.draw(st.permutations(list(data.draw(OPTIONS).items()))), 2))
    options |= {"min_support": min_support, mode: True, **problem.constraints}
    assume(len(brute.patterns_in(max(problem.timed, key=brute_size), math.inf, **problem.constraints)) < 600)
    assert [tuple(p) for p in directly(problem.db, **options)] == brute.mine(problem.timed, **options)


def brute_size(sequence):
    return sum(len(items) for _, items in sequence)


@settings(max_examples=200)
@given(
    repetitive_problems(),
    st.integers(1, 20),
    st.integers(2, 5),
    some_of(max_items=st.just(5), max_element_size=st.just(1)),
)
def test_long_top_k_against_brute_force(problem, top_k, min_items, options):
    constraints = {name: value for name, value in problem.constraints.items() if name != "taxonomy"}
    options |= {"top_k": top_k, "min_items": min_items, **constraints}
    assert [tuple(p) for p in directly(problem.db, **options)] == brute.mine(problem.timed, **options)


LIMITS = {"min_gap": 1, "max_gap": 5, "window": 1, "max_span": 9}
COMBINATIONS = [dict(c) for n in range(5) for c in itertools.combinations(LIMITS.items(), n)] + [
    {"max_gap": 500}
]
QUERIES = [
    {"closed": True},
    {"maximal": True},
    {"closed": True, "starts_with": [0, 3]},
    {"maximal": True, "ends_with": [1, 2], "include": 0},
    {"closed": True, "top_k": 20, "min_items": 3},
    {"closed": True, "max_element_size": 1},
    {"closed": True, "taxonomy": {0: "x", 1: "x", 2: "y"}, "max_span": 3},
    {"top_k": 50, "min_items": 4},
]


def variants(seed, basket, length=9, n_items=6, n_sequences=14):
    """Nearly equal sequences: two templates, each copy with some events lost and others added."""
    rng = np.random.default_rng(seed)

    def transaction():
        return rng.integers(0, n_items, rng.integers(1, basket + 1)).tolist()

    templates = [[transaction() for _ in range(length)] for _ in range(2)]
    sequences = [
        [transaction() if rng.random() < 0.1 else items for items in templates[row % 2] if rng.random() < 0.9]
        for row in range(n_sequences)
    ]
    times = [rng.integers(1, 3, len(sequence)).cumsum().tolist() for sequence in sequences]
    return gspx.Database.from_sequences(sequences, times)


@pytest.mark.parametrize("limits", COMBINATIONS, ids=str)
@pytest.mark.parametrize("basket", [1, 2])
def test_against_listing(basket, limits, monkeypatch):
    db = variants(len(str(limits)), basket)
    for query in QUERIES:
        options = {"min_support": 3, **limits, **query}
        assert directly(db, n_jobs=3, **options) == by_listing(db, **options), query
    listed = by_listing(db, 3, closed=True, **limits)
    monkeypatch.setattr(Memory, "room", lambda self, wanted, share: 0)  # no item has a bitmap or a bit
    found = directly(db, 3, closed=True, **limits)
    assert len(found) > 3
    assert (found, found.rules()) == (listed, listed.rules())


@pytest.mark.parametrize(
    "limits", [{}, {"max_gap": 2}, {"max_span": 6}, {"max_gap": 2, "window": 1, "max_span": 14}], ids=str
)
def test_long_sequences_with_many_ends(limits):
    rng = np.random.default_rng(3)
    n_items, length = (3, 400) if limits else (500, 130)
    sequences = rng.integers(0, n_items, (12, length)).tolist()
    options = {"min_support": 12 if limits else 2, "closed": True, **limits}
    if "max_gap" in limits:  # a third of the events are noise, or the patterns would never end
        sequences = [[item or -place for place, item in enumerate(row, 1)] for row in sequences]
    assert directly(sequences, **options) == by_listing(sequences, **options)


@pytest.mark.parametrize("mode", ["closed", "maximal"])
def test_two_equal_sequences_give_one_pattern(mode):
    assert [tuple(p) for p in gspx.mine(TWINS, 2, **{mode: True})] == [(tuple(zip(TWINS[0])), 2)]


@pytest.mark.slow
def test_two_equal_baskets_give_one_pattern():
    seen = []
    found = gspx.mine([[basket] for basket in TWINS], 2, closed=True, progress=seen.append)
    assert found.elements() == [(tuple(TWINS[0]),)]
    assert [level.size for level in seen[:3]] == [1, 2, 1]


def test_a_loose_size_limit_changes_nothing_and_a_tight_one_lists():
    twins = [list(range(40))] * 2
    assert len(gspx.mine(twins, 2, closed=True, max_items=1000)) == 1
    assert len(directly(twins, 2, closed=True, max_items=2)) == 780


def test_a_size_limit_that_is_not_met_does_not_make_it_list_millions():
    seen = []
    assert len(gspx.mine([list(range(40))] * 2, 2, closed=True, max_items=50, progress=seen.append)) == 1
    assert sum(level.frequent for level in seen) < 1_000_000


@pytest.mark.parametrize("search", [directly, by_listing])
@pytest.mark.parametrize(
    "query",
    [
        {"min_support": 5, "closed": True},
        {"min_support": 5, "maximal": True},
        {"top_k": 30, "closed": True},
        {"top_k": 30, "min_items": 4},
    ],
    ids=str,
)
def test_partial_is_part_of_the_answer_wherever_it_stops(search, query, monkeypatch):
    db = variants(1, 1, length=7)
    whole = [tuple(p) for p in gspx.mine(db, **query)]
    for last in itertools.count():
        calls = itertools.count()

        def check(budget, calls=calls, last=last):
            if next(calls) >= last:
                raise gspx.LimitError("stopped")

        monkeypatch.setattr(Budget, "check", check)
        try:
            search(db, n_jobs=1, **query)
            break
        except gspx.LimitError as error:
            partial = [tuple(p) for p in error.partial]
        assert set(partial) <= set(whole[: len(partial)] if "top_k" in query else whole)
    assert last > 3


def test_long_top_k_reaches_a_limit_in_a_later_round():
    sequences = [list(range(40))] * 6 + [list(range(100, 160))] * 2
    with pytest.raises(gspx.LimitError, match="max_patterns") as caught:
        gspx.mine(sequences, top_k=5000, min_items=40, max_patterns=1000)
    assert caught.value.partial.elements() == [tuple(zip(range(40)))]


def test_max_patterns_bounds_the_answer():
    db = variants(0, 1, length=30, n_items=40)
    closed = gspx.mine(db, 3, closed=True)
    assert gspx.mine(db, 3, closed=True, max_patterns=len(closed)) == closed
    maximal = gspx.mine(db, 3, maximal=True)
    assert gspx.mine(db, 3, maximal=True, max_patterns=len(maximal)) == maximal
    for mode, whole in (("closed", closed), ("maximal", maximal)):
        with pytest.raises(gspx.LimitError, match="max_patterns") as caught:
            gspx.mine(db, 3, max_patterns=len(whole) // 2, **{mode: True})
        partial = caught.value.partial
        assert len(partial) == len(whole) // 2
        assert partial.to_dict().items() <= whole.to_dict().items()


def test_the_other_limits_and_progress():
    endless = np.random.default_rng(0).integers(0, 5, (3, 300)).tolist()
    with pytest.raises(gspx.LimitError, match="timeout"):
        directly(endless, 2, closed=True, timeout="50ms")
    with pytest.raises(gspx.LimitError, match="memory_limit"):
        directly(variants(0, 1, length=60, n_items=60, n_sequences=200), 3, closed=True, memory_limit="3MB")
    seen = []
    found = gspx.mine([list(range(40))] * 2, 2, closed=True, progress=seen.append)
    assert tuple(seen[-40:]) == found.levels
    assert [level.frequent for level in found.levels] == [1] * 40


def test_long_top_k_does_not_list_the_short():
    found = gspx.mine([list(range(60))] * 2, top_k=3, min_items=30)
    assert found.elements() == [tuple(zip([*range(29), last])) for last in (29, 30, 31)]


def test_top_pairs_among_a_million_items():
    n = 1_000_000
    db = gspx.Database.from_arrays(np.arange(n), np.arange(n + 1), np.arange(0, n + 1, 25))
    found = gspx.mine(db, top_k=100, min_items=2)
    pairs = itertools.islice(itertools.combinations(range(25), 2), 100)
    assert found.elements() == [tuple(zip(pair)) for pair in pairs]


@pytest.mark.parametrize("backend", ["auto", "python"])
def test_a_cover_must_pass_the_filters(backend):
    def texts(sequence, **options):
        return gspx.mine([list(sequence)] * 2, 2, backend=backend, **options).texts()

    assert texts("abc", starts_with="b", closed=True) == ["(b) → (c)"]
    assert texts("abc", ends_with="b", maximal=True) == ["(a) → (b)"]
    assert texts("babc", starts_with="b", max_gap=1, closed=True) == ["(b) → (a) → (b) → (c)"]


CONDENSED = (
    "hadoop-closed bms1-closed bms1-maximal bms2-closed kosarak-closed sepsis-closed bpic-closed "
    "bpic-maximal bpic-gap-closed hdfs-gap-closed bpic-top-long"
)


@pytest.mark.parametrize("name", CONDENSED.split())
def test_workloads(shared, name):
    (workload,) = [w for w in workloads.load(shared, "searches.json") if w.name == name]
    found = gspx.mine(workload.read(), **workload.options)
    assert workloads.digest(found.to_dict()) == workload.expected["sha256"]


def test_long_top_k_on_real_clicks(shared):
    db = gspx.read(shared / "data" / "bms1.spmf.gz")
    found = gspx.mine(db, top_k=100, min_items=15)
    assert (len(found), found.sizes.min()) == (100, 15)
    assert found == by_listing(db, int(found.supports[-1]), min_items=15)[:100]
