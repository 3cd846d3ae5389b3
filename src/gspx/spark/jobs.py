"""Runs Spark actions so that a timeout or Ctrl-C cancels them, and says in one line why one failed."""

import contextlib
import re
import threading
import uuid
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from pyspark import InheritableThread
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from gspx.errors import InputError, LimitError
from gspx.options.budget import Budget

Result = TypeVar("Result")

SPARK_ERRORS: tuple[type[Exception], ...] = (PySparkException,)
with contextlib.suppress(ImportError):  # a client that is only for Spark Connect has no Py4J
    from py4j.protocol import Py4JError

    SPARK_ERRORS += (Py4JError,)

_POLL_SECONDS = 0.05
_TIDY_SECONDS = 5
# Spark hands back the failure of a task as text: what to look for in it, and what to raise.
_FAILURES: list[tuple[str, type[Exception], str]] = [
    (r"gspx\.errors\.InputError: (.*)", InputError, "{}"),
    (r"No module named '(\w+)", InputError, "the executors lack {}: install gspx[spark] on each of them"),
    (
        r"\[(?:FAILED_READ_FILE|CANNOT_READ_FILE|PARQUET_)[\w.]*\] (.*)",
        InputError,
        "Spark cannot read the data: {:.300}",
    ),
    (
        r"bigger than (spark\.driver\.maxResultSize)",
        LimitError,
        "the counts of one level are larger than {}: raise it, or min_support",
    ),
    (
        r"(RESOURCE_EXHAUSTED)",
        LimitError,
        "a round is larger than Spark Connect takes ({}): raise min_support, or set a memory_limit",
    ),
    (r"(OutOfMemoryError)", MemoryError, "Spark ran out of memory ({}): give it more, or raise partitions"),
]


def is_connect(thing: object) -> bool:
    """Whether a session or a frame is one of Spark Connect."""
    return any(kind.__module__.startswith("pyspark.sql.connect") for kind in type(thing).__mro__)


@contextlib.contextmanager
def any_pandas() -> Iterator[None]:
    """PySpark doubts the newest pandas, which gspx does not use."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
        yield


def run(
    session: SparkSession, action: Callable[[], Result], budget: Budget, undo: Callable[[], Any] | None = None
) -> Result:
    """The action blocks in Spark, so it gets a thread of its own while this one watches the budget.

    `undo` follows an action that nobody waited for, once that has ended.
    """
    budget.check()
    tag = f"gspx-{uuid.uuid4().hex}"
    outcome: Future[Result] = Future()
    # The thread takes over the caller's tags. A classic session has none before Spark 4, but its context has.
    if is_connect(session):
        thread, tags = threading.Thread, [*session.getTags(), tag]
        add_tag, interrupt = session.addTag, session.interruptTag
    else:
        thread, tags = InheritableThread, [tag]
        add_tag, interrupt = session.sparkContext.addJobTag, session.sparkContext.cancelJobsWithTag

    def act() -> None:
        try:
            for name in tags:
                add_tag(name)
            outcome.set_result(action())
        except BaseException as error:
            outcome.set_exception(error)

    def cancel() -> None:
        # Again and again, as the action may have yet to submit its job.
        while not outcome.done():
            interrupt(tag)
            wait([outcome], _POLL_SECONDS)
        if undo:
            undo()

    try:
        thread(target=act, daemon=True).start()
        while not wait([outcome], _POLL_SECONDS).done:
            budget.check()
    except BaseException:
        tidy(cancel, 4 * _POLL_SECONDS)
        raise
    try:
        return outcome.result()
    except SPARK_ERRORS as error:
        text = str(error)
        for pattern, kind, message in _FAILURES:
            if match := re.search(pattern, text):
                raise kind(message.format(match[1])) from None
        raise


def tidy(action: Callable[[], Any], seconds: float = _TIDY_SECONDS) -> None:
    """Clean up, and wait only so long for it: the session may be stopping, or its server gone."""

    def act() -> None:
        with contextlib.suppress(Exception):
            action()

    thread = threading.Thread(target=act, daemon=True)
    thread.start()
    thread.join(seconds)


def cause_of(error: BaseException) -> str:
    """The line of a Java or PySpark error that says what went wrong."""
    lines = [line for line in str(error).splitlines() if line and not line.startswith("An error occurred")]
    return re.sub(r"^: [\w.$]+: ", "", lines[0])[:300] if lines else type(error).__name__
