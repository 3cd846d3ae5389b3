"""What one call may use: threads, time, patterns and memory."""

import collections
import time
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any, Self, TypedDict, TypeVar

from gspx._util.system import usable_cores
from gspx._util.threads import Stopped, Team
from gspx.errors import InputError, LimitError
from gspx.model.durations import LimitLike, parse_limit
from gspx.model.quantities import parse_bytes, positive
from gspx.options.memory import Memory

Task = TypeVar("Task")
Result = TypeVar("Result")

MAX_PATTERNS = 10_000_000
_MAX_NODES = 2_000_000_000  # patterns are numbered in 32 bits


class BudgetOptions(TypedDict, total=False):
    n_jobs: int | None
    max_patterns: int | None
    memory_limit: int | str | None
    timeout: LimitLike | None


class Budget:
    def __init__(
        self,
        n_jobs: int | None = None,
        max_patterns: int | None = MAX_PATTERNS,
        memory_limit: int | str | None = None,
        timeout: Any = None,
    ) -> None:
        self.n_jobs = usable_cores() if n_jobs in (None, -1) else min(positive("n_jobs", n_jobs), 256)
        self.max_patterns = min(
            positive("max_patterns", _MAX_NODES if max_patterns is None else max_patterns), _MAX_NODES
        )
        self.memory = Memory(None if memory_limit is None else parse_bytes("memory_limit", memory_limit))
        self._timeout = _seconds(timeout)
        self._started = time.monotonic()
        self.team = Team(self.n_jobs)

    @classmethod
    def parse(cls, options: Mapping[str, Any]) -> Self:
        return cls(**{name: options[name] for name in BudgetOptions.__annotations__ if name in options})

    def unlimited(self) -> "Budget":
        """The same threads, for work that must be finished even after a limit was hit."""
        return Budget(self.n_jobs)

    def check(self) -> None:
        """Called often by every thread, to end the call early."""
        if self.team.stop.is_set():
            raise Stopped
        if self._timeout is not None and time.monotonic() - self._started > self._timeout:
            raise LimitError(
                f"the timeout of {self._timeout:g} s was reached: "
                "raise min_support or timeout, or set max_items"
            )

    def check_patterns(self, count: int) -> None:
        if count > self.max_patterns:
            raise LimitError(
                f"more than {self.max_patterns:,} patterns are frequent (max_patterns): "
                "raise min_support or max_patterns, or narrow the search with max_items or max_gap"
            )

    def on_each_thread(self, work: Callable[[int], None]) -> None:
        """`work(worker)`, which must call `check` often."""
        self.team.run(work, self.n_jobs)

    def map(
        self, function: Callable[[int, Task], Result], tasks: Sequence[Task], alone: bool = False
    ) -> list[Result]:
        """`function(worker, task)` for each task; `alone`, if they are too small to wake a thread for."""
        results: list[Any] = [None] * len(tasks)
        pending = collections.deque(range(len(tasks)))

        def work(worker: int) -> None:
            while True:
                self.check()
                try:
                    index = pending.popleft()
                except IndexError:
                    return
                results[index] = function(worker, tasks[index])

        self.team.run(work, 1 if alone else min(self.n_jobs, len(tasks)))
        return results


def _seconds(timeout: Any) -> float | None:
    limit = parse_limit("timeout", timeout)
    if limit is not None and not limit.amount:
        raise InputError("timeout must be more than 0 seconds")
    return None if limit is None else float(min(limit.amount, Fraction(10**12)))
