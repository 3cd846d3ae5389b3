import itertools
import math
import pickle
import random
import re
from collections import defaultdict

import numpy as np
import pytest

import gspx
from gspx.report import excerpts


def listed(content):
    """The patterns of a page, as lists of lists of texts."""
    steps, patterns = iter(content["patterns"]["steps"]), []
    for size in content["patterns"]["sizes"]:
        patterns.append([])
        for step in itertools.islice(steps, size):
            if step % 2 == 0:
                patterns[-1].append([])
            patterns[-1][-1].append(content["labels"][step // 2])
    return patterns


def examples(content):
    """Each example as its row, its sequence's id, and for each element (item, position, event's label)."""
    pool, patterns = content["examples"], listed(content)
    marks = iter(pool["marks"])
    for row, sequence in zip(pool["patterns"], pool["sequences"], strict=True):
        match = []
        for element in patterns[row]:
            match.append([])
            for item, event in zip(element, marks, strict=False):
                transaction = np.searchsorted(pool["firstEvents"], event, "right") - 1
                assert transaction in range(*pool["firstTransactions"][sequence : sequence + 2])
                label = content["labels"][pool["items"][event]]
                match[-1].append((item, pool["positions"][transaction], label))
        yield row, pool["ids"][sequence], match


def spreads(content):
    values = iter(np.reshape(content["gaps"]["spreads"], (-1, 5)) * content["gaps"]["unit"])
    return [
        [next(values).tolist() for _ in pattern] if matches else None
        for pattern, matches in zip(listed(content), content["gaps"]["matches"], strict=True)
    ]


def five_numbers(values):
    return [sorted(values)[max(math.ceil(len(values) * quarter / 4), 1) - 1] for quarter in range(5)]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"max_gap": 3},
        {"window": 2, "min_gap": 1, "max_gap": 7},
        {"window": 3, "max_span": 6},
        {"taxonomy": {"a": "P", "b": ["P", "Q"], "c": "Q", "P": "R"}, "exclude": "a", "window": 1},
    ],
    ids=str,
)
def test_marked_events_are_a_match_by_the_definition(report, options):
    rng = random.Random(1)
    data = [
        [rng.sample("abcdefghijklmn", rng.choice([1, 2, 12])) for _ in range(n)] for n in [0, 3, 9, 60] * 3
    ]
    times = [sorted(rng.sample(range(2 * len(sequence)), len(sequence))) for sequence in data]
    found = gspx.mine(gspx.Database.from_sequences(data, times), 5, max_items=3, **options)[::7]
    shown = list(examples(report(found)))
    assert sorted(row for row, _, _ in shown) == sorted([*range(len(found))] * 3)
    below = {"P": "b", "Q": "bc", "R": "b"}
    for _, name, match in shown:
        sequence, t = data[int(name)], times[int(name)]
        for item, position, label in itertools.chain(*match):
            assert label in sequence[position]
            assert label in below.get(item, item)
        spans = [(min(t[p] for _, p, _ in marks), max(t[p] for _, p, _ in marks)) for marks in match]
        assert all(end - start <= options.get("window", 0) for start, end in spans)
        assert spans[-1][1] - spans[0][0] <= options.get("max_span", math.inf)
        for before, after in itertools.pairwise(spans):
            assert after[0] - before[1] > options.get("min_gap", 0)
            assert after[1] - before[0] <= options.get("max_gap", math.inf)


def test_gaps_are_those_of_the_occurrences(report, found, orders):
    gaps = defaultdict(list)
    for match in found.occurrences(orders):
        steps = [*itertools.pairwise(match.times), (match.start, match.end)]
        gaps[match.number].append([(end - start).total_seconds() for start, end in steps])
    content = report(found)
    assert content["gaps"]["matches"] == found.supports.tolist()
    assert all(content["gaps"]["isComplete"])
    assert spreads(content) == [
        [*map(five_numbers, zip(*gaps[row], strict=True))] for row in range(len(found))
    ]


@pytest.mark.parametrize(
    ("times", "window", "gap", "span"),
    [
        ([0, 2, 7], 2, 5, 7),
        ([0.1, 0.2, 0.45], 1, 0.25, 0.35),
        ([-(2**63), 1 - 2**63, 2**63 - 1], 1, 2**64, 2**64),
    ],
)
def test_a_gap_runs_from_the_end_of_one_element_to_the_start_of_the_next(report, times, window, gap, span):
    db = gspx.Database.from_sequences([["a", "b", "c"]], [times])
    [[gaps, spans]] = spreads(report(gspx.evaluate(db, [[["a", "b"], "c"]], window=window)))
    assert (gaps, spans) == (pytest.approx([gap] * 5), pytest.approx([span] * 5))


def test_a_common_pattern_is_sampled_and_a_rare_one_is_still_found(report):
    data = [["a", "b"]] * 10_000 + [["a", "x", "x", "b"]] * 20_000 + [["y", "z"]]
    content = report(gspx.evaluate(data, [["a", "b"], ["y", "z"], ["z", "y"]]))
    assert content["gaps"]["isComplete"] == [0, 1, 1]
    assert 2000 <= content["gaps"]["matches"][0] < 4000
    assert spreads(content) == [[[1, 1, 3, 3, 3]] * 2, [[1] * 5] * 2, None]
    assert [name for row, name, _ in examples(content) if row] == ["30000"]


def test_a_huge_sequence_is_cut_to_the_match(report):
    sequence = ["x"] * 50_000 + [[*range(5000), "a"]] + ["x"] * 50_000 + ["b"]
    content = report(gspx.evaluate([sequence], [["a", "b"]]))
    assert list(examples(content)) == [(0, "0", [[("a", 50_000, "a")], [("b", 100_001, "b")]])]
    assert len(str(content["examples"])) < 1000


def test_when_room_is_short_the_first_patterns_keep_their_examples(report, found, monkeypatch):
    everything = list(examples(report(found)))
    monkeypatch.setattr(excerpts, "_POOL", 60)
    content = report(found)
    kept = list(examples(content))
    assert len(content["examples"]["positions"]) <= 60
    assert 0 < len(kept) < len(everything)
    assert kept == everything[: len(kept)]


def test_the_page_says_what_it_leaves_out(report, found):
    content = report(found, limit=10)
    assert listed(content) == [list(map(list, pattern)) for pattern in found[:10].elements()]
    [note] = content["overview"]["notes"]
    assert f"first 10 of {len(found)} patterns" in note
    assert f"other {len(found) - 10}, with a support of up to {found[10].support}," in note
    assert report(found)["overview"]["notes"] == []


def test_without_examples_no_id_is_in_the_file(found, tmp_path):
    for count, has_ids in ((1, True), (0, False)):
        found.report(tmp_path / "r.html", examples=count)
        assert bool(re.search(r'"C\d{3}"', (tmp_path / "r.html").read_text(encoding="utf-8"))) == has_ids


def test_a_result_remembers_its_data_until_it_is_stored(report, found, orders, tmp_path):
    assert found.db is found[2:].db is found.sort("size").db is gspx.evaluate(orders, found).db is orders
    found.write(tmp_path / "found.json")
    assert b"C007" not in pickle.dumps(found)
    for stored in (pickle.loads(pickle.dumps(found)), gspx.load(tmp_path / "found.json")):
        content = report(stored)
        assert not {"flow", "gaps", "examples"} & content.keys()
        assert "made without the data" in content["overview"]["notes"][0]
        assert spreads(report(stored, orders)) == spreads(report(found))


def test_a_partial_result_has_its_data(orders):
    with pytest.raises(gspx.LimitError) as caught:
        gspx.mine(orders, 5, max_patterns=20)
    assert caught.value.partial.db is orders


@pytest.mark.parametrize("other", [[], [[]], [["c"], ["b", "a"]]])
def test_other_data_is_said_to_be_other(report, other):
    content = report(gspx.evaluate([["a", "b"]] * 3, [["a", "b"]]), other)
    assert f"other data, which has {len(other)}" in content["overview"]["notes"][0]
    assert content["gaps"]["matches"] == [0]


def test_labels_that_read_alike_stay_apart(report):
    assert listed(report(gspx.evaluate([[1, "1"]], [[1, "1"]]))) == [[["1"], ["'1'"]]]


def test_the_file_is_the_same_for_any_thread_count(found, tmp_path):
    for n_jobs in (1, 3):
        found.report(tmp_path / f"{n_jobs}.html", n_jobs=n_jobs)
    assert (tmp_path / "1.html").read_bytes() == (tmp_path / "3.html").read_bytes()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"limit": 0}, "limit must be"),
        ({"limit": "all"}, "limit must be"),
        ({"examples": -1}, "examples must be"),
        ({"examples": True}, "examples must be"),
        ({"title": 3}, "title must be"),
        ({"n_jobs": 0}, "n_jobs must be"),
        ({"db": "orders.csv"}, "gspx.read"),
        ({"db": [["phone"]]}, "max_gap is a duration"),
    ],
)
def test_a_bad_option_leaves_the_old_file(found, tmp_path, options, message):
    (path := tmp_path / "r.html").write_text("old")
    with pytest.raises(gspx.InputError, match=message):
        found.report(path, **options)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("spell", [int, str])
def test_excluded_items_and_their_descendants_leave_no_trace(report, spell):
    data = [[[777001], [1, 777002], [777001], [2]]] * 3
    times = [[555001, 600000, 655001, 700000]] * 3
    options = {"taxonomy": {777002: 777003, 1: 9}, "exclude": [777001, 777003]}
    found = gspx.mine(gspx.Database.from_sequences(data, times), 3, **options)
    spelled = [[list(map(spell, items)) for items in sequence] for sequence in data]
    content = report(found, gspx.Database.from_sequences(spelled, times))
    assert not any(trace in str(content) for trace in ("77700", "55001", "44999"))
    facts = dict(content["overview"]["tables"][0]["rows"])
    assert (facts["transactions"], facts["events"], facts["distinct items"]) == ("6", "6", "2")
    assert {position for *_, match in examples(content) for (_, position, _), *_ in match} == {1, 3}
    assert content["examples"]["sizes"] == [1] * 6


def test_a_stream_has_its_counted_matches(report):
    db = gspx.Database.from_sequences([list("abxab") * 2], [[0, 1, 2, 3, 5, 10, 13, 14, 20, 24]])
    content = report(gspx.evaluate(db, [["a", "b"]], counting="occurrences"))
    assert (content["whole"], content["countsRepeats"], content["patterns"]["lift"]) == (10, True, [None])
    assert content["gaps"] == {"unit": 1, "spreads": [1, 1, 2, 3, 4] * 2, "matches": [4], "isComplete": [1]}
    assert content["examples"]["marks"] == [0, 1, 3, 4, 5, 6]


def test_a_long_stream_is_sampled(report):
    gaps = report(gspx.evaluate([list("ab") * 9000], [["a", "b"]], counting="occurrences"))["gaps"]
    assert (gaps["matches"], gaps["isComplete"]) == ([4000], [0])


def test_an_answer_hides_the_excluded_items_and_may_hide_the_ids(report, answer):
    content = report(answer)
    assert listed(content) == [list(map(list, row.elements)) for row in answer]
    assert "SECRET" not in str(content) and "case 1" in str(content)
    assert "case " not in str(report(answer, examples=0))
    assert f"first 1 of {len(answer)} " in report(answer, limit=1)["overview"]["notes"][0]


def test_the_gaps_of_a_motif_are_those_of_its_uses(report):
    rng = random.Random(0)
    noise = [[*rng.choices(range(40), k=50), "a", *rng.choices(range(40), k=50)] for _ in range(30)]
    stream = [item for before in noise for item in (*before, "hidden", "a", "hidden", "b", "c")]
    found = gspx.motifs([stream], exclude="hidden")
    content = report(found[::-1])
    assert (listed(content)[-1], content["gaps"]["matches"][-1]) == ([["a"], ["b"], ["c"]], 30)
    assert spreads(content)[-1] == [[2] * 5, [1] * 5, [3] * 5]
    assert report(found, [stream])["gaps"]["matches"][0] == 1  # in other data, the earliest match


def test_whole_sequences_that_recur(report):
    data = [["a", "x", ["b", "c"]], ["a", ["c", "b", "b"]]] * 2 + [["d"]] * 2 + [["x"]] * 3 + [["a", "d"]]
    times = [[0, 1, 5], [0, 7], [0, 2, 9], [1, 7], *[[0]] * 5, [0, 1]]
    content = report(gspx.motifs(gspx.Database.from_sequences(data, times), exclude="x"))
    variants = content["variants"] | {"labels": content["labels"]}
    assert listed(variants) == [[["a"], ["b", "c"]], [["d"]]]
    assert (variants["patterns"]["support"], variants["distinct"]) == ([4, 2], 3)
    assert spreads(variants)[0] == [[5, 5, 6, 7, 9]] * 2
    assert {name for row, name, _ in examples(variants) if row} == {"4", "5"}
    long = report(gspx.motifs([list(range(1001))] * 2))["variants"]
    assert (long["patterns"]["sizes"], long["tooLong"]) == ([], 1)


def test_the_examples_of_a_contrast_come_from_the_group_that_stands_out(report):
    found = gspx.contrast([["a"]] * 300 + [["b"]] * 300, ["few"] * 20 + ["many"] * 580, 5, include="a")
    assert report(found)["examples"]["tags"] == ["group: few"] * 3
    assert report(found, [["a"]])["examples"]["tags"] is None


def test_a_session_is_named_as_one(report):
    db = gspx.Database.from_sequences([["a", "b"]], [[0, 9]]).sessions(5)
    assert report(gspx.funnel(db, ["b"]))["examples"]["ids"] == ["0, session 2"]


def test_the_shaping_and_the_event_do_not_name_an_excluded_item(report):
    db = gspx.Database.from_sequences([["a", "SECRET"], ["b"], ["c", "PRIVATE"]]).before("PRIVATE")
    content = report(gspx.predictors(db, event="SECRET", holdout=0, exclude=["SECRET", "PRIVATE"]))
    assert ["data", "before [excluded], before [excluded]"] in content["overview"]["settings"]
    assert not re.search("SECRET|PRIVATE", str(content))
