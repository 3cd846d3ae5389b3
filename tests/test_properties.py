"""Every backend against brute force."""

from unittest import mock

import brute
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from strategies import label_lists, patterns, problems, some_of

import gspx

BACKENDS = ("auto", "hashtree", "python")
SHAPES = {
    "min_items": st.integers(1, 3),
    "min_elements": st.integers(1, 2),
    "max_elements": st.integers(1, 3),
    "repeats": st.just(False),
    "max_element_size": st.integers(1, 2),
}
FILTERS = {"include": label_lists(), "starts_with": label_lists(), "ends_with": label_lists()}


def check(problem, **options):
    assume(options.get("min_elements", 1) <= options.get("max_elements", 9))
    expected = brute.mine(problem.timed, **options, **problem.constraints)
    for backend in BACKENDS:
        found = gspx.mine(problem.db, backend=backend, **options, **problem.constraints)
        assert [tuple(p) for p in found] == expected, backend
    # What only large data would do: cut blocks, merge equal sequences, and look ahead.
    merging = {"_LEAST_EVENTS": 0, "_LEAST_SAVING": -1}
    looking = {"_FEW_CANDIDATES": 0, "_PER_PARENT": -1, "_PER_MATCH": 0, "_PER_EVENT": 0, "_PER_CELL": 0}
    blocks, listing = {"_BLOCK_POSITIONS": 2, "_LONG": 0}, {"_FEW_CANDIDATES": 10**9}
    whole, apart = {"_BLOCK_POSITIONS": 10**9}, {"_LEAST_EVENTS": 10**9}
    for cutting, equal, counting in (
        (blocks, apart, listing),
        (whole, merging, looking),
        (blocks, merging, looking),
    ):
        with (
            mock.patch.multiple("gspx.counting.carrying.cutting", **cutting),
            mock.patch.multiple("gspx.counting.variants", **equal),
            mock.patch.multiple("gspx.counting.carrying.counter", **counting),
        ):
            assert gspx.mine(problem.db, n_jobs=1, **options, **problem.constraints) == found


@settings(max_examples=500)
@given(problems(), st.integers(1, 3))
def test_mining(problem, min_support):
    check(problem, min_support=min_support, max_items=4 if "taxonomy" in problem.constraints else 6)


@settings(max_examples=300)
@given(problems(), st.integers(1, 2), some_of(**SHAPES, **FILTERS))
def test_shapes_and_filters(problem, min_support, options):
    check(problem, min_support=min_support, max_items=4, **options)


@settings(max_examples=400)
@given(
    problems(),
    st.integers(1, 3),
    st.sampled_from(["closed", "maximal"]),
    st.integers(3, 4),
    st.just({}) | some_of(**SHAPES, **FILTERS, top_k=st.integers(1, 6)),
)
def test_closed_and_maximal(problem, min_support, mode, max_items, options):
    check(problem, min_support=min_support, max_items=max_items, **{mode: True}, **options)


@settings(max_examples=300)
@given(problems(), st.integers(1, 30), st.booleans(), st.just({}) | some_of(**SHAPES, **FILTERS))
def test_top_k(problem, top_k, closed, options):
    check(problem, top_k=top_k, closed=closed, max_items=3 if closed else 4, **options)


@settings(max_examples=300)
@given(problems(), st.lists(patterns(), max_size=8))
def test_count(problem, wanted):
    expected = [len(brute.holders(problem.timed, p, **problem.constraints)) for p in wanted]
    for backend in BACKENDS:
        assert gspx.count(problem.db, wanted, backend=backend, **problem.constraints).tolist() == expected


@settings(max_examples=100)
@given(problems(), st.integers(1, 2))
def test_levels_account_for_every_candidate(problem, min_support):
    levels = [
        [
            level[:4]
            for level in gspx.mine(
                problem.db, min_support, max_items=4, backend=b, **problem.constraints
            ).levels
        ]
        for b in BACKENDS
    ]
    assert levels[0] == levels[1] == levels[2]
    expected = brute.mine(problem.timed, min_support, max_items=4, **problem.constraints)
    assert sum(frequent for *_, frequent in levels[0]) == len(expected)
    assert all(merged - pruned >= frequent for _, merged, pruned, frequent in levels[0])
