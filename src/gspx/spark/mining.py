"""`gspx.spark.mine`"""

import contextlib
import functools
import os
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Unpack

from pyspark.sql import DataFrame, SparkSession

from gspx._util.arrays import Int64s
from gspx._util.atomic import StrPath
from gspx.api.patterns import Patterns
from gspx.api.running import run_search
from gspx.counting.interface import Counter
from gspx.data.database import Database, Ties
from gspx.errors import InputError, LimitError
from gspx.model.measure import Measure
from gspx.model.patterns import PatternSet
from gspx.options.plan import MiningOptions, Plan
from gspx.options.query import SupportLike
from gspx.options.slips import warn_if_out_of_reach
from gspx.readers.formats import FileOptions
from gspx.readers.layout import Layout
from gspx.readers.slips import warn_of_data
from gspx.spark.counter import SparkCounter, with_census
from gspx.spark.files import read_folder
from gspx.spark.logs import check_layout, encode_log
from gspx.spark.session import current_session
from gspx.spark.shards import Shards
from gspx.spark.tasks import Census, Executor


def mine(
    frame: DataFrame | StrPath,
    min_support: SupportLike | None = None,
    *,
    sequence: str,
    item: str,
    time: str | list[str] | None = None,
    time_format: str | None = None,
    ties: Ties = "merge",
    where: Mapping[Any, Any] | None = None,
    missing: Iterable[Hashable] | None = None,
    split: str | None = None,
    partitions: int | None = None,
    session: SparkSession | None = None,
    format: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    header: bool = True,
    **options: Unpack[MiningOptions],
) -> Patterns:
    """As `gspx.mine`, for a Spark frame with a row for each event or for each list of items.

    `frame` may also be the path of a Parquet or CSV folder. That is read on `session`: by default the one
    that is running, or else a new one on `local[*]`. The options that it shares with `gspx.read` mean
    the same.

    `partitions` is how many parts the sequences are cut into; by default Spark decides from their size.
    `n_jobs` is the number of threads of each task, 1 by default. `memory_limit` holds for the driver and for
    each task.
    """
    plan, executor = parse_plan("mine", min_support, options)
    layout = Layout(sequence, item, time, None, time_format, ties, where, missing, split=split)
    check_layout(layout)
    file_options = FileOptions(format, separator, encoding=encoding, header=header)
    if isinstance(frame, str | os.PathLike):
        session = session or current_session()
    elif session is not None or file_options != FileOptions():
        raise InputError(
            "session, format, separator, encoding and header apply to a path, not to a frame: leave them out"
        )
    with with_partial(plan), contextlib.ExitStack() as held:
        if session is not None:
            frame = read_folder(session, frame, layout, file_options, plan.budget, held)
        shards = encode_log(frame, layout, partitions, plan.budget, held)
        return mine_shards(*with_census(shards, executor, plan.budget, held), plan, executor)


def parse_plan(
    function: str, min_support: SupportLike | None, options: MiningOptions
) -> tuple[Plan, Executor]:
    """The options for the driver, and those for the tasks."""
    plan = Plan.parse(function, min_support, options)
    n_jobs, plan.budget.n_jobs = options.get("n_jobs") or 1, 1
    return plan, Executor(plan.constraints, plan.backend, n_jobs, options.get("memory_limit"))


def mine_shards(shards: Shards, census: Census, plan: Plan, executor: Executor) -> Patterns:
    warn_of_data(census.skipped_rows, census.supports)
    source = SparkSource(shards, executor, census)
    warn_if_out_of_reach(plan.query, source.measure(plan))
    # A result outlives the cached shards, so it gets now what its rules need from them.
    try:
        found = run_search(source, plan.for_data(source.labels, source.clock))
    except LimitError as error:
        error.partial = error.partial.standalone()
        raise
    return found.standalone() if found.needs_data else found


class SparkSource:
    db: Database | None = None

    def __init__(self, shards: Shards, executor: Executor, census: Census) -> None:
        self._shards, self._executor, self._census = shards, executor, census
        self.labels: Sequence[Hashable] = list(census.supports)
        self.clock, self.is_narrowed = census.clock, False

    def measure(self, plan: Plan) -> Measure:
        return self._census.measure(plan.constraints)

    @contextlib.contextmanager
    def counter(self, plan: Plan) -> Iterator[Counter]:
        executor, shards, census = (
            self._executor._replace(constraints=plan.constraints),
            self._shards,
            self._census,
        )
        self.is_narrowed = plan.query.narrows
        with contextlib.ExitStack() as held:
            if self.is_narrowed or plan.constraints.taxonomy or plan.constraints.exclude:
                shards = shards.flat_map(functools.partial(executor.prepared, plan.query))
                shards, census = with_census(shards, executor, plan.budget, held)
            yield SparkCounter(shards, census, executor, plan.budget, plan.query.max_items)

    def count(self, plan: Plan, patterns: PatternSet) -> Int64s:
        if not len(patterns):
            return patterns.supports
        executor = self._executor._replace(constraints=plan.constraints)
        task = functools.partial(executor.supports, patterns.restricted())
        supports: Int64s = self._shards.total(task, plan.budget.unlimited(), size=8 * len(patterns))[0]
        return supports


@contextlib.contextmanager
def with_partial(plan: Plan) -> Iterator[None]:
    """A limit that is hit while the data is read leaves an empty result."""
    try:
        yield
    except LimitError as error:
        if error.partial is None:
            error.partial = Patterns(PatternSet.empty(), Census().measure(plan.constraints), plan.constraints)
        raise
