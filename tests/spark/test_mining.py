"""`gspx.spark.mine` gives what `gspx.mine` gives."""

from pathlib import Path

import polars as pl
import pytest
import strategies
from hypothesis import given, settings
from hypothesis import strategies as st

import gspx
from bench import quest

pytest.importorskip("pyspark")
from spark_frames import on_spark

import gspx.spark
from gspx.spark import shards

EXAMPLES = Path(__file__).parents[2] / "examples"
ORDERS = pl.read_csv(EXAMPLES / "orders.csv", try_parse_dates=True).select("customer", "date", "product")
TAXONOMY = EXAMPLES / "categories.csv"
COLUMNS = {"sequence": "customer", "time": "date", "item": "product"}


def log_of(sequences):
    rows = [(s, t, item) for s, sequence in enumerate(sequences) for t, item in enumerate(sequence)]
    return pl.DataFrame(rows, ORDERS.columns, orient="row")


@pytest.fixture
def orders(spark):
    return on_spark(spark, ORDERS)


@pytest.fixture
def rounds(monkeypatch):
    """Grows by one for each round after the items are counted."""
    tasks, total = [], shards.Shards.total

    def counted(self, task, *args, **options):
        tasks.append(task)
        return total(self, task, *args, **options)

    monkeypatch.setattr(shards.Shards, "total", counted)
    return tasks


@pytest.mark.parametrize(
    "options",
    [
        {"min_support": 3},
        {"min_support": "2%", "min_gap": "1d", "max_gap": "30d", "window": "3d", "max_span": "60d"},
        {"min_support": 8, "taxonomy": TAXONOMY, "exclude": "paper", "closed": True},
        {"min_support": 4, "maximal": True, "max_gap": "20d"},
        {"top_k": 25, "min_items": 2},
        {"min_support": 3, "include": "case", "starts_with": "device", "taxonomy": TAXONOMY},
        {"min_support": 3, "ends_with": ["case", "paper"], "max_items": 3},
        {"min_support": 3, "max_elements": 2, "max_element_size": 1},
        {"min_support": 3, "backend": "hashtree", "n_jobs": 2},
        {"min_support": 8, "backend": "python"},
        {"min_support": 4, "counting": "occurrences", "max_gap": "40d", "window": "3d"},
        {"top_k": 30, "counting": "occurrences", "closed": True, "include": "case", "taxonomy": TAXONOMY},
    ],
    ids=str,
)
def test_options(same, options):
    assert len(same(ORDERS, **options)) > 5


@settings(max_examples=15)
@given(problem=strategies.problems(), min_support=st.integers(1, 2))
def test_random_problems(spark, problem, min_support):
    times = problem.times or [range(len(sequence)) for sequence in problem.sequences]
    rows = [
        (number, time, items)
        for number, sequence in enumerate(problem.sequences)
        for time, items in zip(times[number], sequence, strict=True)
    ]
    frame = spark.createDataFrame(rows, "customer long, date long, product array<string>")
    options = {"max_items": 5, **problem.constraints}
    rows = pl.DataFrame(
        rows, {"customer": pl.Int64, "date": pl.Int64, "product": pl.List(pl.String)}, orient="row"
    )
    here = gspx.mine(gspx.Database.from_frame(rows, **COLUMNS), min_support, **options)
    assert gspx.spark.mine(frame, min_support, partitions=2, **COLUMNS, **options) == here


def test_small_levels_share_a_round(same, rounds):
    found = same(log_of([range(30)] * 4), 2, max_gap=1)
    assert len(found.levels) == 30
    assert len(rounds) == 3  # the pairs, and two for the other 28 levels


def test_counts_are_added_on_the_executors_when_large(same, monkeypatch):
    monkeypatch.setattr(shards, "_DRIVER_BYTES", 0)
    assert len(same(log_of(quest.sequences(2000)), 5, n_jobs=2)) > 1000


def test_levels_go_in_batches_under_a_memory_limit(same, rounds):
    found = same(log_of(quest.sequences(2000, n_items=100)), 10, memory_limit="12MB")
    assert len(rounds) > len(found.levels)


@pytest.mark.parametrize("rows", [ORDERS.clear(), ORDERS.with_columns(product=pl.lit(" ")), ORDERS.head(1)])
def test_next_to_no_data(same, rows):
    assert not same(rows, 2, max_gap="1d")


def test_a_taxonomy_file_fits_integer_items(same, tmp_path):
    (tmp_path / "parents.csv").write_text("child,parent\n1,10\n2,10\n")
    found = same(log_of([[1, 3], [2, 3]]), 2, taxonomy=tmp_path / "parents.csv")
    assert found.support([[10], [3]]) == 2


def test_column_names_are_taken_as_they_are(same):
    assert same(ORDERS.rename({"customer": "case.id", "date": "the `day`", "product": "0"}), 50)


def test_max_patterns_keeps_the_finished_levels(spark, orders):
    options = {"min_support": 2, "starts_with": "phone", "max_patterns": 150}
    with pytest.raises(gspx.LimitError, match="max_patterns") as here:
        gspx.mine(gspx.Database.from_frame(ORDERS, **COLUMNS), **options)
    with pytest.raises(gspx.LimitError, match="max_patterns") as there:
        gspx.spark.mine(orders, **COLUMNS, **options)
    assert there.value.partial == here.value.partial
    assert list(there.value.partial.rules()) == list(here.value.partial.rules()) != []


def test_memory_limit_holds_on_the_executors(orders):
    with pytest.raises(gspx.LimitError, match=r"memory_limit.*the data") as error:
        gspx.spark.mine(orders, 150, memory_limit=1000, taxonomy=TAXONOMY, **COLUMNS)
    assert (len(error.value.partial), error.value.partial.n_sequences) == (0, 200)


def test_progress_comes_for_each_level(orders):
    seen = []
    assert tuple(seen) != gspx.spark.mine(orders, 5, progress=seen.append, **COLUMNS).levels == tuple(seen)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"time": None}, "rows have no order in Spark"),
        ({"ties": "order"}, 'ties must be "merge"'),
        ({"item": "article"}, "there is no column 'article'; choose from 'customer'"),
        ({"item": "pair"}, "the column 'pair' holds struct"),
        ({"sequence": "list"}, "the column 'list' holds array"),
        ({"time": "flag"}, "the time column holds Boolean"),
        ({"max_gap": 3}, "max_gap needs a unit"),
        ({"time_format": "%d"}, "already holds dates"),
        ({"partitions": 0}, "partitions must be a whole number"),
        ({"backend": "gpu"}, "backend must be"),
        ({"separator": ";"}, "apply to a path"),
    ],
    ids=str,
)
def test_bad_input_is_refused_in_one_line(orders, change, message):
    frame = orders.selectExpr("*", "struct(date, product) pair", "array(customer) list", "true flag")
    with pytest.raises(gspx.InputError, match=message) as error:
        gspx.spark.mine(frame, 2, **COLUMNS | change)
    assert "\n" not in str(error.value)


def test_other_frames_are_refused(spark):
    with pytest.raises(gspx.InputError, match="expected a Spark DataFrame"):
        gspx.spark.mine(ORDERS, 2, **COLUMNS)
    with pytest.raises(gspx.InputError, match="a stream cannot be mined"):
        gspx.spark.mine(spark.readStream.format("rate").load(), 2, **COLUMNS)
