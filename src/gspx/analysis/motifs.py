"""The table of motifs."""

from typing import NamedTuple

from gspx._util.arrays import Int32s
from gspx.analysis.answers import AnswerTable
from gspx.tables.spelling import Elements


class Motif(NamedTuple):
    pattern: str
    elements: Elements
    uses: int  # no event is in two uses, of this or any other motif
    support: int
    bits: float


class MotifTable(AnswerTable[Motif]):
    """By falling bits."""

    row_type = Motif
    printed_rows = 20
    places: dict[int, Int32s] | None = None  # of some uses of each motif, by its node: see `Found`
    of_sequences = ("db", "places")

    def shown(self) -> list[str]:
        """In one stream, every support is 1."""
        return [name for name in super().shown() if name != "support" or self.source.n_sequences > 1]
