"""What the tables of motifs, predictors, contrasts and funnels have in common."""

from typing import Any, BinaryIO, ClassVar

from gspx.data.database import Database
from gspx.tables.tabular import Row, Table


class AnswerTable(Table[Row]):
    """A row for each pattern of `source`. It keeps its data, for reports to take examples from."""

    db: Database | None = None
    verdict = ""  # what it means that the search found no row
    of_sequences: ClassVar[tuple[str, ...]] = ("db",)  # the attributes that pickles leave out

    def dump(self, file: BinaryIO, format: str) -> None:
        super().dump(file, format)
        if format == "table" and self.verdict:
            file.write(f"{self.verdict}\n".encode())

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: 0>\n{self.verdict}" if self.verdict else super().__repr__()

    def _repr_html_(self) -> str:
        return f"<p>{self.verdict}</p>" if self.verdict else super()._repr_html_()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in self.of_sequences}
