"""The result of mining, with everything that is built on it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, BinaryIO, Literal

from gspx._util.atomic import StrPath
from gspx.analysis.gaps import Gaps, gaps_of
from gspx.analysis.occurrences import Occurrences, match_matrix, occurrences_of
from gspx.analysis.rules import Rules, rules_of
from gspx.data.database import Database, as_database
from gspx.errors import InputError
from gspx.options.budget import Budget
from gspx.readers.files import FileLike
from gspx.results.spmf import spmf_lines, spmf_words
from gspx.results.table import PatternTable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from gspx.analysis.chance import AgainstChance


class Patterns(PatternTable):
    """Patterns with their supports: by falling support, then rising size, then label."""

    formats = (*PatternTable.formats, "spmf")
    db: Database | None = None  # what they were counted in; pickles and saved files leave it out

    def rules(self, min_confidence: float | str = 0, min_lift: float | str = 0) -> Rules:
        """For each pattern of two elements or more: all its elements but the last => the last."""
        return rules_of(self, min_confidence, min_lift)

    def matches(self, db: Database | Iterable[Any] | None = None, *, n_jobs: int | None = None) -> Any:
        """A SciPy CSR array with a row for each sequence and a 1 for each pattern that it holds, or where
        occurrences are counted, their number.

        The data is what was mined, or new data; the constraints stay those of the result.
        """
        return match_matrix(self, self._data(db), Budget(n_jobs))

    def occurrences(
        self, db: Database | Iterable[Any] | None = None, *, n_jobs: int | None = None
    ) -> Occurrences:
        """A table of who holds which pattern, with the times of each match that counts."""
        return occurrences_of(self, self._data(db), Budget(n_jobs))

    def gaps(self, db: Database | Iterable[Any] | None = None, *, n_jobs: int | None = None) -> Gaps:
        """For each step of each pattern, the quartiles of the time that it takes."""
        return gaps_of(self, self._data(db), Budget(n_jobs))

    def against_chance(
        self,
        shuffles: int = 20,
        seed: int = 0,
        *,
        significant: bool = False,
        db: Database | Iterable[Any] | None = None,
        n_jobs: int | None = None,
    ) -> "AgainstChance":
        """The patterns by how far their support exceeds its mean when the transactions of each sequence are
        shuffled and its times stay. It tells "A, then B" from "likes A and B".

        `significant` keeps the rows with a p-value below 0.05 that also beat their opposite order by more
        than chance, which items that only share a season do not.
        """
        from gspx.analysis.chance import against_chance  # SciPy is slow to import

        return against_chance(self, self._data(db), shuffles, seed, significant, Budget(n_jobs))

    def _data(self, db: Database | Iterable[Any] | None) -> Database:
        data = self.db if db is None else as_database(db)
        if data is None:
            raise InputError("this result no longer has its data: pass the Database to match it in")
        return data

    def report(
        self,
        path: StrPath,
        db: Database | Iterable[Any] | None = None,
        *,
        title: str = "Sequential patterns",
        limit: int = 20_000,
        examples: int = 3,
        n_jobs: int | None = None,
    ) -> None:
        """Write one HTML file that works offline, of the first `limit` patterns.

        Each has its gaps and up to `examples` sequences, ids included, with the match marked. These come from
        `db`: by default the data that was mined, which a loaded or unpickled result no longer has.
        """
        from gspx.report.report import write_report

        data = self.db if db is None else as_database(db)
        write_report(self, path, data, title, limit, examples, Budget(n_jobs))

    def plot(
        self,
        kind: Literal["support", "follows", "flow"] = "support",
        *,
        top: int | None = None,
        ax: "Axes | None" = None,
        db: Database | Iterable[Any] | None = None,
    ) -> "Figure":
        """A matplotlib figure: a bar for each of the first `top` patterns (20); with "follows", a grid of
        the frequent pairs (x) → (y) of its items, with up to `top` rows and columns; with "flow", a map of
        what directly follows what among the `top` commonest items. The map, and pairs that the result leaves
        out, are counted in `db`: by default the data that was mined."""
        from gspx.report.plot import plot

        return plot(self, kind, top, ax, None if db is None else as_database(db), self.db)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "db"}

    def dump(self, file: BinaryIO, format: str) -> None:
        if format == "spmf":
            lines = spmf_lines(replace(self.patterns, labels=spmf_words(self.labels)))
            file.write("\n".join([*lines, ""]).encode())
        elif format in ("json", "parquet"):
            from gspx.results import saving

            saving.save(self, file, format)
        else:
            super().dump(file, format)


def load(path: FileLike) -> Patterns:
    """Open a result that was written as JSON or Parquet."""
    from gspx.results import saving

    return saving.load(Patterns, path)
