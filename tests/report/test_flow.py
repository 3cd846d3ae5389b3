"""The flow against a count by hand, and its layout."""

import itertools
import random
import statistics
from collections import Counter, defaultdict

import pytest

import gspx
from gspx.analysis.flow import flow_of
from gspx.options.constraints import Constraints
from gspx.report.flowmap import flow_map


def random_log(seed):
    rng = random.Random(seed)
    items, largest = "abcdefghijklmnop"[: rng.randint(1, 16)], rng.choice([1, 2, 8])
    lengths = [rng.randint(0, 9) for _ in range(rng.choice([1, 3, 30]))]
    sequences = [[rng.choices(items, k=rng.randint(0, largest)) for _ in range(n)] for n in lengths]
    return sequences, [sorted(rng.sample(range(-50, 50), n)) for n in lengths]


def mapped(sequences, top=None, times=None, **constraints):
    return flow_map(gspx.Database.from_sequences(sequences, times), Constraints.parse(constraints), top)


def arrows(drawing):
    names = [" ".join(box.name) for box in drawing.boxes]
    return {(names[arrow.source], names[arrow.target]): arrow.figures for arrow in drawing.arrows}


@pytest.mark.parametrize("seed", range(20))
def test_counts_and_medians(seed):
    sequences, times = random_log(seed)
    gaps = defaultdict(list)
    for sequence, own in zip(sequences, times, strict=True):
        steps = [(set(items), time) for items, time in zip(sequence, own, strict=True) if items]
        for (earlier, then), (later, now) in itertools.pairwise([({None}, 0), *steps, ({None}, 0)]):
            for pair in itertools.product(earlier, later):
                gaps[pair] += [now - then] if steps else []
    flow = flow_of(gspx.Database.from_sequences(sequences, times), 8).first(6)
    visits = {item: sum(item in items for own in sequences for items in own) for item, _ in gaps if item}
    assert flow.labels == sorted(visits, key=lambda item: (-visits[item], item))[:6]
    assert flow.visits.tolist() == [visits[item] for item in flow.labels]
    assert flow.n_items == len(visits)
    assert flow.n_moves == sum(len(own) for pair, own in gaps.items() if None not in pair)
    assert flow.n_ends == sum(len(own) for (_, later), own in gaps.items() if later is None)
    exits = [sum(len(own) for (a, b), own in gaps.items() if a == item != b) for item in flow.labels]
    assert flow.exits.tolist() == exits
    names = [*flow.labels, None]
    assert flow.moves.tolist() == [[len(gaps[a, b]) for b in names] for a in names]
    medians = [[statistics.median_low(gaps[a, b] or [0]) for b in flow.labels] for a in flow.labels]
    assert flow.medians.tolist() == medians


@pytest.mark.parametrize("seed", range(10))
def test_boxes_lie_apart_and_arrows_join_theirs(seed, capfd):
    sequences, times = random_log(seed)
    drawing = mapped(sequences, times=times)

    def outside(box, x, y):
        return max(abs(x - box.centre[0]) - box.width / 2, abs(y - box.centre[1]) - box.height / 2)

    for one, other in itertools.combinations(drawing.boxes, 2):
        grown = one._replace(width=one.width + other.width, height=one.height + other.height)
        assert outside(grown, *other.centre) > 0
    for arrow in drawing.arrows:
        assert abs(outside(drawing.boxes[arrow.source], *arrow.curve[0])) < 3
        assert abs(outside(drawing.boxes[arrow.target], *arrow.tip)) < 3
        assert len(arrow.curve) % 3 == 1
        assert all(outside(box, *arrow.centre) > 0 for box in drawing.boxes)
    assert capfd.readouterr() == ("", "")


def test_a_process_is_drawn_whole_and_an_excluded_step_is_passed_over():
    drawing = mapped([["a", "secret", "b", "b"]] * 2, times=[[0, 1, 5, 6]] * 2, exclude="secret")
    assert arrows(drawing) == {("Start", "a"): ["2"], ("a", "b"): ["2", "+5"], ("b", "End"): ["2"]}
    assert [box.figures for box in drawing.boxes[:2]] == [["4  ↻ 2 +1"], ["2"]]
    assert drawing.extent == "It shows every item, and every move."


def test_a_stream_has_no_ends_and_what_is_left_out_is_said():
    drawing = mapped([["a", "b", "a", "b", "c"]], top=2)
    assert arrows(drawing) == {("a", "b"): ["2"], ("b", "a"): ["1"]}
    assert "the 2 commonest of 3 items, and leaves out 1 of the 4 moves" in drawing.extent


def test_in_baskets_the_commonest_item_does_not_take_every_arrow():
    rng = random.Random(0)
    fillers = [[rng.sample("pqrstuvw", 4) for _ in range(2)] for _ in range(400)]
    plans = [["printer", "ink"], ["bed", "sheet"]] * 200
    sequences = [
        [["milk", item, *others] for item, others in zip(plan, own, strict=True)]
        for plan, own in zip(plans, fillers, strict=True)
    ]
    drawing = mapped(sequences, top=13)
    assert {("printer", "ink"), ("bed", "sheet")} <= arrows(drawing).keys()
    assert "above chance" in drawing.key


@pytest.mark.parametrize("name", ['"];<b>\\N & $x$', "one two " * 20 + "end", "x" * 500, "茶" * 30, "Start"])
def test_a_name_stays_whole(name):
    box = mapped([[name, name, "b"]] * 2).boxes[0]
    assert "".join(box.name).replace(" ", "") == name.replace(" ", "")
    assert box.width < 500


def test_each_item_lies_on_a_way_from_the_start_to_the_end():
    pairs = [(f"a{n}", f"b{n}") for n in range(12)]
    drawn = arrows(mapped([[item for pair in pairs for item in pair * 200]] * 2))
    assert {(pair[1], after[0]) for pair, after in itertools.pairwise(pairs)} < drawn.keys()
    assert {("Start", "a0"), ("b11", "End")} < drawn.keys()


def test_a_small_map_draws_every_drop_off_and_detour():
    steps = ["home", "product", "cart", "checkout", "paid"]
    sequences = [steps[:n] for n, count in enumerate([900, 700, 60, 30, 400], 1) for _ in range(count)]
    for aside, n in itertools.product(["help", "blog", "search"], range(1, 5)):
        sequences += [[*steps[:n], aside, *steps[n:]]] * 40
    drawing = mapped(sequences)
    assert arrows(drawing)["cart", "End"] == ["60"] and arrows(drawing)["help", "product"] == ["40"]
    assert drawing.extent == "It shows every item, and every move."


@pytest.mark.parametrize("seed", range(5))
def test_no_item_of_a_large_map_hides_its_ways_out(seed):
    rng, items = random.Random(seed), "abcdefghijklmnop"
    weights = [1 / n for n in range(1, 17)]
    sequences = [rng.choices(items, weights, k=rng.randint(1, 35)) for _ in range(200)]
    moves = Counter(pair for own in sequences for pair in itertools.pairwise([*own, "End"]))
    drawing = mapped(sequences)
    lacking = {pair: n for pair, n in moves.items() if pair[0] != pair[1] and pair not in arrows(drawing)}
    for box in drawing.boxes[:16]:
        [item] = box.name
        visits = sum(n for (a, _), n in moves.items() if a == item)
        exits, hidden = visits - moves[item, item], [n for (a, _), n in lacking.items() if a == item]
        assert max(hidden, default=0) < exits / 8
        assert lacking.get((item, "End"), 0) < 0.05 * min(visits, 200)
        assert box.figures[1:] == [f"{sum(hidden)} elsewhere"] * (sum(hidden) > exits / 5)
    ends = sum(n for (_, b), n in lacking.items() if b == "End")
    assert (
        f"leaves out {sum(lacking.values()) - ends:,} of the {moves.total() - 200:,} moves" in drawing.extent
    )
    assert f"and {ends} of the 200 moves to End" in drawing.extent
