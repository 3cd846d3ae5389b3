import io
import pickle
import sys

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot as plt
from matplotlib.text import Text

import gspx
from gspx.report.plots.labels import pattern_label


@pytest.fixture(autouse=True)
def no_window():
    matplotlib.use("agg")
    yield
    plt.close("all")


def texts(labels):
    return [label.get_text() for label in labels]


def test_a_bar_for_each_of_the_first_patterns(found):
    [ax] = found.plot(top=7).axes
    assert [bar.get_width() for bar in ax.patches] == found.supports[:7].tolist()
    assert texts(ax.get_yticklabels()) == found[:7].texts()
    assert ax.get_title("left") == f"7 of {len(found)} patterns"


def test_the_grid_has_the_share_of_each_pair(found):
    ax = found.plot("follows", top=4).axes[0]
    supports = found.to_dict()
    rows, columns = texts(ax.get_yticklabels()), texts(ax.get_xticklabels())
    expected = [[supports.get(((a,), (b,)), np.nan) / 2 for b in columns] for a in rows]
    assert (rows[0], columns[0], len(rows), len(columns)) == ("phone", "charger", 4, 4)
    np.testing.assert_allclose(ax.images[0].get_array().filled(np.nan), expected)
    assert f"{np.isfinite(expected).sum()} of " in ax.get_title("left")


def figure_of(kind, first, second):
    """One that shows both names. They also name the groups, and the second is the event."""
    data = [[first, second, f"other {n}"] for n in range(60)] + [[f"other {n}", "end"] for n in range(60)]
    if kind == "motifs":
        return gspx.motifs(data).plot()
    if kind == "predictors":
        return gspx.predictors(data, event=second).plot()
    if kind == "contrast":
        return gspx.contrast(data, [first] * 60 + [second] * 60).plot()
    if kind == "grid":
        return gspx.contrast(data, [first, second, *"abcd"] * 10 + ["e"] * 60).plot()
    return (
        gspx.funnel(data, [first, second]).plot()
        if kind == "funnel"
        else gspx.mine(data, 9).plot(kind, top=4)
    )


KINDS = ["support", "follows", "flow", "motifs", "predictors", "contrast", "grid", "funnel"]


@pytest.mark.parametrize("kind", KINDS)
def test_long_names_are_whole_and_inside_the_figure(kind):
    names = ["A_VERY_LONG_NAME_OF_ONE_ACTIVITY and some more words that make it longer", "_THEN ANOTHER ONE"]
    figure = figure_of(kind, *names)
    figure.draw_without_rendering()
    shown = [(text, " ".join(text.get_text().split())) for text in figure.findobj(Text) if text.get_visible()]
    for name in names:
        holders = [text for text, words in shown if name in words]
        assert holders
        for text in holders:
            assert all(figure.bbox.padded(1).contains(*point) for point in text.get_window_extent().corners())


def test_a_label_that_is_too_long_ends_after_a_whole_name():
    label = pattern_label(tuple((f"step number {n}",) for n in range(500)))
    assert label.endswith(") …") and label.count("\n") < 10
    assert len(pattern_label((("x" * 100_000,),))) < 500


@pytest.mark.parametrize("kind", KINDS)
def test_dollars_stay_text(kind):
    labels = ["$5 to $10", "$_{$"]
    drawn = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure_of(kind, *labels).savefig(drawn, format="svg")
    assert all(label in "".join(drawn.getvalue().split("<text")[1:]) for label in labels)
    assert "<tspan" not in drawn.getvalue()  # which is how a formula is drawn


@pytest.mark.parametrize("kind", ["support", "follows"])
def test_nothing_to_draw_is_said(kind):
    [ax] = gspx.mine([], 1).plot(kind).axes
    assert texts(ax.texts)[0].startswith("No pattern")


def test_given_axes_are_used_and_keep_their_size(found):
    figure = plt.figure(figsize=(3, 2))
    ax = figure.subfigures(1, 2)[1].subplots()
    assert found.plot(top=3, ax=ax) is figure
    assert (len(ax.patches), figure.get_size_inches().tolist()) == (3, [3, 2])


@pytest.mark.parametrize("options", [{"kind": "pie"}, {"top": 0}, {"top": 101}, {"ax": 1}])
def test_bad_options(found, options):
    with pytest.raises(gspx.InputError, match=f"{next(iter(options))} must be"):
        found.plot(**options)
    assert not plt.get_fignums()


def test_without_matplotlib_the_extra_is_named(found, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(gspx.InputError, match=r"\.\[plot\]"):
        found.plot()


def grid_of(figure):
    ax = figure.axes[0]
    rows, columns = texts(ax.get_yticklabels()), texts(ax.get_xticklabels())
    cells = ax.images[0].get_array().filled(np.nan)
    return {(rows[row], columns[column]): cells[row, column] for row, column in np.argwhere(cells > 0)}


@pytest.mark.parametrize("constraints", [{}, {"max_gap": 1}, {"taxonomy": {"a": "A"}}], ids=str)
@pytest.mark.parametrize(
    "options",
    [{"closed": True}, {"maximal": True}, {"min_items": 3}, {"starts_with": ["a", "A"]}],
    ids=str,
)
def test_frequent_pairs_that_a_result_leaves_out_are_not_blank(options, constraints):
    data = [list("abc")] * 2 + [list("bc"), list("ca")]
    expected = grid_of(gspx.mine(data, 2, **constraints).plot("follows"))
    assert expected["b", "c"] == 75
    found = gspx.mine(data, 2, **options, **constraints)
    items = {item for pattern in found.elements() for element in pattern for item in element}
    expected = {pair: share for pair, share in expected.items() if items.issuperset(pair)}
    stored = pickle.loads(pickle.dumps(found))
    assert grid_of(found.plot("follows")) == grid_of(stored.plot("follows", db=data)) == expected
    if "closed" in options:
        assert grid_of(stored.plot("follows")) == expected
    else:
        with pytest.raises(gspx.InputError, match="pass the Database"):
            stored.plot("follows")


def test_occurrences_are_shares_of_the_transactions():
    found = gspx.mine([list("aabbab")], 2, closed=True, counting="occurrences")
    assert found.plot().axes[0].get_xlabel() == "Matches that do not overlap, in 6 transactions"
    grid, colours = found.plot("follows").axes
    assert colours.get_ylabel() == "Share of transactions"
    assert [text.get_text() for text in grid.texts] == ["33"]


def spans(ax):
    """Of the lines that stand for intervals."""
    return [(start[0], stop[0]) for start, stop in filter(len, ax.collections[0].get_segments())]


def test_a_bar_for_each_motif(orders):
    found = gspx.motifs(orders)
    [ax] = found.plot(top=3).axes
    assert [bar.get_width() for bar in ax.patches] == [motif.bits for motif in found[:3]]
    assert texts(ax.texts) == [f"{motif.uses} uses" for motif in found[:3]]


def test_effects_have_their_intervals_in_the_unit_of_the_axis(orders):
    found = gspx.predictors(orders, event="ink")
    [ax] = found.plot().axes
    assert spans(ax) == [pytest.approx((100 * row.low, 100 * row.high)) for row in found]
    assert "percentage points" in ax.get_xlabel()
    found = gspx.predictors(orders, orders.durations(), holdout=0)
    [ax] = found.plot().axes
    (dots,) = ax.collections
    assert dots.get_offsets()[:, 0].tolist() == pytest.approx([row.effect / 86400 for row in found])
    assert "in days\nNot tested" in ax.get_xlabel()


def test_a_bar_for_each_group_and_pattern(examples):
    orders = gspx.read(
        examples / "orders.csv", sequence="customer", time="date", item="product", group="account"
    )
    found = gspx.contrast(orders, min_support="10%", closed=True)[:3]
    [ax] = found.plot().axes
    shares = found.to_polars().select("share_guest", "share_member").to_numpy()
    assert [bar.get_width() for bar in ax.patches] == pytest.approx(100 * shares.T.ravel())
    assert texts(ax.get_legend().get_texts()) == ["guest (94)", "member (106)"]
    assert ["may be chance" in label for label in texts(ax.get_yticklabels())] == [False, False, True]


def test_a_funnel_has_its_losses_and_its_times(orders):
    counts, times = gspx.funnel(orders, ["printer", "ink", "ink"]).plot().axes
    assert [bar.get_width() for bar in counts.patches] == [61, 39, 15, 0, 22, 24]
    assert spans(times) == [(8, 35), (9, 38)] and times.get_xlabel().startswith("Days")
    assert texts(times.texts) == ["18d", "26d"]


@pytest.mark.parametrize("data", [[], [["b", "a"]]], ids=str)
def test_a_funnel_that_nobody_gets_through_has_no_times(data):
    (ax,) = gspx.funnel(data, ["a", "b"]).plot().axes
    ax.figure.draw_without_rendering()
    assert texts(ax.get_yticklabels()) == ["(a)", "(b)"]


def test_an_answer_without_rows_says_so():
    [ax] = gspx.motifs([["a"]]).plot().axes
    assert texts(ax.texts)[0].startswith("Nothing recurs")


def test_the_flow_is_that_of_the_data_less_what_is_excluded():
    data = [["a", "noise", "b"]] * 7
    for found in (gspx.mine(data, 1, exclude="noise"), gspx.funnel(data, ["a"], exclude="noise")):
        shown = texts(found.plot("flow").axes[0].texts)
        assert {"Start", "a", "b", "End", "7"} <= set(shown) and "noise" not in shown
        stored = pickle.loads(pickle.dumps(found))
        assert texts(stored.plot("flow", db=data).axes[0].texts) == shown
        with pytest.raises(gspx.InputError, match="no longer has its data"):
            stored.plot("flow")


def test_the_texts_of_a_flow_shrink_with_it(found):
    sizes = []
    for inches in (4, 8):
        ax = plt.subplots(figsize=(inches, inches))[1]
        found.plot("flow", top=4, ax=ax).draw_without_rendering()
        sizes.append(ax.texts[0].get_fontsize())
    assert sizes[1] == pytest.approx(2 * sizes[0])


@pytest.mark.parametrize(
    ("options", "words"), [({"kind": "support"}, "kind must"), ({"db": []}, "db is for")]
)
def test_bad_options_of_an_answer(options, words):
    with pytest.raises(gspx.InputError, match=words):
        gspx.funnel([["a"]], ["a"]).plot(**options)


def test_a_funnel_says_what_each_share_is_of():
    ax = gspx.funnel([["a", "b", "c"], ["a", "b"], ["a"], ["d"]], ["a", "b", "c"]).plot().axes[0]
    assert texts(ax.texts)[::2] == ["3: 75.0% of all", "1: 25.0% of all\n50.0% of the step before"]


@pytest.mark.filterwarnings("ignore::gspx.SlipWarning")
def test_a_step_that_the_data_lacks_is_marked():
    ax = gspx.funnel([["a", "b"]], ["a", "B", "b"]).plot().axes[0]
    assert texts(ax.get_yticklabels()) == ["(a)", "(B)\n[not in the data]", "(b)"]


def test_effects_stand_beside_the_plain_means(opposed):
    [ax] = opposed.plot().axes
    assert texts(ax.texts) == ["+9.00", "-4.00*", "9.00 with\n0.00 without", "6.00 with\n3.33 without"]
    assert "* Against with and without" in ax.get_xlabel()
    (red, _, blue, _), lowering = ax.collections[0].get_facecolors()
    assert red > blue and lowering[0] < lowering[2]


def test_no_predictors_of_what(orders):
    [ax] = gspx.predictors(orders, event="lamp").plot().axes
    assert "goes on to 'lamp'" in texts(ax.texts)[0]


def test_a_name_does_not_read_as_two():
    assert pattern_label((("paid, in full", 'x"'), ("a → b",))) == '("paid, in full", x") → ("a → b")'
