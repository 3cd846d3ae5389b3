from collections.abc import Callable

from gspx.arrays import Int32s
from gspx.counting._index import Occurrences
from gspx.counting._sequences import Sequences

class Projector:
    def __init__(
        self, data: Sequences, occurrences: Occurrences, ranks: Int32s, check: Callable[[], None]
    ) -> None: ...
