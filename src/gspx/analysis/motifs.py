"""The table of motifs."""

from typing import NamedTuple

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
