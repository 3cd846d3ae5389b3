"""The options of `mine`, checked before any work starts."""

import contextlib
import difflib
import sys
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Self

from gspx.budget import Budget
from gspx.constraints import ConstraintOptions, Constraints, LimitLike
from gspx.counting import Backend
from gspx.errors import InputError
from gspx.mining.levels import Progress
from gspx.query import Query, QueryOptions, SupportLike
from gspx.results.table import LevelStats


class MiningOptions(ConstraintOptions, QueryOptions, total=False):
    backend: Backend
    n_jobs: int | None
    progress: Progress | bool | None
    max_patterns: int | None
    memory_limit: int | str | None
    timeout: LimitLike | None


class Plan(NamedTuple):
    constraints: Constraints
    query: Query
    budget: Budget
    backend: Backend
    progress: Progress | bool | None

    @classmethod
    def parse(cls, function: str, min_support: SupportLike | None, options: MiningOptions) -> Self:
        check_names(function, options, MiningOptions.__annotations__)
        given: dict[str, Any] = dict(options)
        progress = options.get("progress")
        if not (progress is None or isinstance(progress, bool) or callable(progress)):
            raise InputError(f"progress must be a function, True or False, not {progress!r:.60}")
        query = Query.parse(min_support, options)
        limits = {
            name: given[name]
            for name in ("n_jobs", "max_patterns", "memory_limit", "timeout")
            if name in given
        }
        return cls(
            Constraints.parse(options), query, Budget(**limits), options.get("backend", "auto"), progress
        )

    def for_labels(self, labels: Sequence[Hashable]) -> Self:
        constraints = self.constraints.for_labels(labels)
        return self._replace(
            constraints=constraints, query=self.query.for_labels(labels, constraints.taxonomy)
        )

    @contextlib.contextmanager
    def reporting(self) -> Iterator[Progress | None]:
        """The function to call after each level."""
        if self.progress is not True or not (sys.stderr and sys.stderr.isatty()):
            yield self.progress if callable(self.progress) else None
            return
        from rich.console import Console

        with Console(stderr=True).status("counting items") as status:

            def show(level: LevelStats) -> None:
                status.update(
                    f"level {level.size}: {level.frequent:,} of {level.merged - level.pruned:,} candidates "
                    f"are frequent ({level.seconds:.1f} s); counting level {level.size + 1}"
                )

            yield show


def check_names(function: str, given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            hint = "".join(f"; did you mean {close}?" for close in difflib.get_close_matches(name, known, 1))
            raise TypeError(f"{function}() got an unexpected keyword argument {name!r}{hint}")
