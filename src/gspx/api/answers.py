"""The pictures of motifs, predictors, contrasts and funnels."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

from gspx._util.atomic import StrPath
from gspx.analysis.answers import AnswerTable
from gspx.data.database import Database, as_database
from gspx.options.budget import Budget

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Answer(AnswerTable[Any]):
    def report(
        self,
        path: StrPath,
        db: Database | Iterable[Any] | None = None,
        *,
        title: str | None = None,
        limit: int = 20_000,
        examples: int = 3,
        n_jobs: int | None = None,
    ) -> None:
        """Write one HTML file that works offline, of the first `limit` rows.

        Each has up to `examples` sequences, ids included, with the match marked. These come from `db`: by
        default the data of this table, which an unpickled one no longer has.
        """
        from gspx.report.report import write_report

        data = self.db if db is None else as_database(db)
        write_report(self, path, data, title, limit, examples, Budget(n_jobs))

    def plot(
        self,
        kind: Literal["flow"] | None = None,
        *,
        top: int | None = None,
        ax: "Axes | None" = None,
        db: Database | Iterable[Any] | None = None,
    ) -> "Figure":
        """A matplotlib figure of the first `top` rows (20). With "flow", a map of what directly follows what
        among the `top` commonest items of `db`: by default the data of this table."""
        from gspx.report.plot import plot

        return plot(self, kind, top, ax, None if db is None else as_database(db), self.db)
