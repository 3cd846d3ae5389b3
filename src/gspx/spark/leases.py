"""What a call borrows from the user's session, and gives back: settings, temporary views and the cache."""

import collections
import contextlib
import functools
import threading
import uuid
from collections.abc import Iterator
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from gspx.options.budget import Budget
from gspx.spark import jobs

# Without it, a cached frame has spark.sql.shuffle.partitions parts, however small it is.
_SIZED_CACHE = "spark.sql.optimizer.canChangeCachedPlanOutputPartitioning"

_lock = threading.Lock()
_holders: collections.Counter[tuple[SparkSession, str]] = collections.Counter()
_before: dict[tuple[SparkSession, str], Any] = {}


@contextlib.contextmanager
def switched_on(session: SparkSession, setting: str) -> Iterator[None]:
    """The setting is true in the block, unless the session refuses that. Calls may overlap in threads."""
    key = session, setting
    with _lock, contextlib.suppress(*jobs.SPARK_ERRORS):
        _holders[key] += 1
        if key not in _before:
            value = session.conf.get(setting, None)
            session.conf.set(setting, "true")
            _before[key] = value
    try:
        yield
    finally:
        jobs.tidy(functools.partial(_restore, session, setting))


def _restore(session: SparkSession, setting: str) -> None:
    key = session, setting
    with _lock:
        _holders[key] -= 1
        if _holders[key]:
            return
        del _holders[key]
        if key in _before:
            value = _before.pop(key)
            session.conf.unset(setting) if value is None else session.conf.set(setting, value)


def view(frame: DataFrame, budget: Budget, held: contextlib.ExitStack) -> DataFrame:
    """The frame under a name, so that Spark Connect does not send and resolve its plan for each query.

    When `held` closes, the name goes, and the cache with it.
    """
    session, name = frame.sparkSession, f"gspx_{uuid.uuid4().hex}"
    drop = functools.partial(session.catalog.dropTempView, name)
    held.callback(jobs.tidy, drop)
    jobs.run(session, functools.partial(frame.createTempView, name), budget, undo=drop)
    return session.table(name)


def cache(frame: DataFrame) -> bool:
    """Have the next query of the frame cache it. Says whether Spark agrees: serverless ones do not."""
    try:
        with switched_on(frame.sparkSession, _SIZED_CACHE):
            frame.persist()
    except jobs.SPARK_ERRORS:
        return False
    return True
