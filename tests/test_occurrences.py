"""`counting="occurrences"`: every backend against brute force, and the backends against one another."""

import functools
import os
import pickle
from pathlib import Path
from unittest import mock

import brute
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import label_lists, patterns, problems, some_of

import gspx
from bench import workloads
from gspx.counting.matcher import Matcher

BACKENDS = ("auto", "hashtree", "python")
COUNTING = {"counting": "occurrences"}
QUERIES = some_of(
    closed=st.just(True),
    maximal=st.just(True),
    top_k=st.integers(1, 12),
    min_elements=st.just(2),
    repeats=st.just(False),
    include=label_lists(1),
    starts_with=label_lists(),
    ends_with=label_lists(),
)
LIMITS = [
    {},
    {"max_gap": 4},
    {"min_gap": 2},
    {"max_span": 12},
    {"max_span": 300},
    {"window": 2},
    {"window": 90, "max_gap": 150},
    {"min_gap": 1, "max_gap": 9, "window": 3, "max_span": 20},
]


def stream(n_items, size, ties, seed=0):
    """Three sequences with a few common items and many rare ones."""
    random = np.random.default_rng(seed)
    items = random.zipf(1.3, size) % n_items
    times = random.integers(0 if ties else 1, 4, size).cumsum()
    return gspx.Database.from_arrays(items, np.arange(size + 1), [0, size // 8, size // 7, size], times)


def test_the_example_of_the_definition(backend):
    assert gspx.count([list("aabbab")], [["a", "b"], ["a"]], backend=backend, **COUNTING).tolist() == [2, 3]
    assert gspx.contains(list("aabbab"), ["a", "b"], backend=backend, **COUNTING) is True


@settings(max_examples=250)
@given(problems(), st.integers(1, 4), st.just({}) | QUERIES)
def test_mining(problem, min_support, query):
    options = {"max_items": 3 if query else 4, **COUNTING, **query, **problem.constraints}
    expected = brute.mine(problem.timed, min_support, **options)
    for backend in BACKENDS:
        assert list(gspx.mine(problem.db, min_support, backend=backend, **options)) == expected, backend
    with (
        mock.patch("gspx.counting.carrying.cutting._BLOCK_POSITIONS", 2),
        mock.patch("gspx.counting.disjoint.counter._SHORT_RANGE", 0),
    ):
        assert list(gspx.mine(problem.db, min_support, n_jobs=1, **options)) == expected


@settings(max_examples=150)
@given(problems(), st.lists(patterns(), max_size=6))
def test_count(problem, wanted):
    expected = [sum(brute.occurrences(s, p, **problem.constraints) for s in problem.timed) for p in wanted]
    for backend in BACKENDS:
        counts = gspx.count(problem.db, wanted, backend=backend, **COUNTING, **problem.constraints)
        assert counts.tolist() == expected, backend


@pytest.mark.parametrize("limits", LIMITS, ids=str)
@pytest.mark.parametrize(("n_items", "ties"), [(5, False), (100, True), (700, False), (700, True)])
def test_long_sequences_agree_with_the_hash_tree(limits, n_items, ties):
    """They have ranges longer than a word of bits, and items too rare for a bit or a bitmap."""
    db, options = stream(n_items, 1500, ties), {**COUNTING, **limits}
    for query in ({"min_support": 2, "max_items": 2}, {"top_k": 300}):
        found = gspx.mine(db, **query, **options)
        assert found == gspx.mine(db, backend="hashtree", **query, **options)
        with mock.patch("gspx.counting.disjoint.counter._SHORT_RANGE", 0):
            assert found == gspx.mine(db, **query, **options)
        assert gspx.count(db, found).tolist() == found.supports.tolist()


@pytest.mark.parametrize("limits", LIMITS, ids=str)
def test_without_tables_and_spare_room(limits):
    db, options = stream(20, 1500, ties=True), {"top_k": 400, **COUNTING, **limits}
    expected = gspx.mine(db, **options)
    with mock.patch("gspx.counting.carrying.counter.BlockCounter._table_share", 0):
        assert gspx.mine(db, **options) == expected


def test_threads_and_a_memory_limit_change_nothing():
    db, options = stream(30, 60_000, ties=True), {"min_support": 150, "max_span": 20, **COUNTING}
    expected = gspx.mine(db, n_jobs=1, **options)
    assert len(expected) > 200
    assert gspx.mine(db, n_jobs=3, **options) == expected == gspx.mine(db, memory_limit="6MB", **options)
    with pytest.raises(gspx.LimitError, match="memory_limit"):
        gspx.mine(db, memory_limit="1MB", **options)


def test_a_timeout_stops_one_long_stream():
    with pytest.raises(gspx.LimitError, match="timeout") as caught:
        gspx.mine(stream(30, 200_000, ties=False), 2, timeout=0.1, **COUNTING)
    assert caught.value.partial.measure.counts_repeats


def test_a_share_is_one_of_all_transactions():
    found = gspx.mine([list("aabbab"), [["a", "b"], []]], 4, **COUNTING)
    assert found.to_polars().select("pattern", "share").rows() == [("(a)", 0.5), ("(b)", 0.5)]


@pytest.mark.parametrize("share", [0.5, 1.0, "5%"])
def test_a_share_is_no_min_support(share):
    with pytest.raises(gspx.InputError, match="not a share"):
        gspx.mine([["a"]], share, **COUNTING)


@pytest.mark.parametrize("counting", ["occurrence", None, 1, ["sequences"]])
def test_an_unknown_way_to_count(counting):
    with pytest.raises(gspx.InputError, match="counting must be"):
        gspx.mine([["a"]], 1, counting=counting)


def test_a_support_out_of_reach_names_the_option():
    with pytest.warns(gspx.SlipWarning, match='the data has 1: .* counting="occurrences"'):
        assert not gspx.mine([list("aaaaaa")], 5)
    with pytest.warns(gspx.SlipWarning, match='one sequence.* counting="occurrences"'):
        gspx.mine([list("aaaaaa")], top_k=2)


@settings(max_examples=100)
@given(problems(), st.lists(patterns(), min_size=1, max_size=4), st.sampled_from(BACKENDS))
def test_matches_and_occurrences(problem, wanted, backend):
    found = gspx.evaluate(problem.db, [*wanted, wanted[0]], **COUNTING, **problem.constraints)
    counts, rows = [], []
    for number, sequence in enumerate(problem.timed):
        counts.append([brute.occurrences(sequence, p.elements, **problem.constraints) for p in found])
        for place, p in enumerate(found):
            for match in brute.counted_matches(sequence, p.elements, **COUNTING, **problem.constraints):
                rows.append(
                    (number, place, sequence[match[0][0]][0], tuple(sequence[u][0] for _, u in match))
                )
    with mock.patch("gspx.analysis.occurrences.Matcher", functools.partial(Matcher, backend=backend)):
        assert found.matches().toarray().tolist() == counts
        assert [(o.sequence, o.number, o.start, o.times) for o in found.occurrences()] == rows


def test_rules_have_no_lift():
    found = gspx.mine([list("aabbab")], 2, max_items=2, ends_with="b", repeats=False, **COUNTING)
    assert list(rules := found.rules()) == [((("a",),), ("b",), 2, 2 / 3, None)]
    assert "lift" not in rules.to_polars().columns and "lift" not in repr(rules)
    with pytest.raises(gspx.InputError, match="no lift"):
        found.rules(min_lift=1)


@pytest.mark.parametrize("suffix", ["json", "parquet"])
def test_a_saved_result_is_version_2_only_if_it_counts_occurrences(tmp_path, suffix):
    db, path = [list("aabbab")], tmp_path / f"found.{suffix}"
    for counting, version in (("sequences", 1), ("occurrences", 2)):
        (found := gspx.mine(db, 1, max_items=3, closed=True, counting=counting)).write(path)
        assert f'"version": {version},'.encode() in path.read_bytes()
        assert (b"counting" in path.read_bytes()) == (version == 2)
        for loaded in (gspx.load(path), pickle.loads(pickle.dumps(found))):
            assert (loaded, loaded.measure, loaded.settings) == (found, found.measure, found.settings)
            assert loaded.rules() == found.rules()
            assert gspx.count(db, loaded).tolist() == found.supports.tolist()
    assert set(gspx.count(db, loaded, counting="sequences")) == {1}


REAL = {}
if os.environ.get("GSPX_DATA"):
    searches = workloads.load(Path(os.environ["GSPX_DATA"]), "searches.json")
    REAL = {workload.name: workload for workload in searches if workload.group == "occurrences"}


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {}) for name in ("alarms", "alarms-window", "leviathan-repeats", "fifa-repeats")),
        ("alarms-window", {"backend": "hashtree"}),
        ("fifa-repeats", {"memory_limit": "40MB"}),
    ],
    ids=str,
)
def test_workloads(shared, name, options):
    workload = REAL[name]
    found = gspx.mine(workload.read(), **workload.options, **options)
    assert workload.expected == {
        "sequences": found.n_sequences,
        "patterns": len(found),
        "support_sum": found.supports.sum(),
        "sha256": workloads.digest(found.to_dict()),
    }
