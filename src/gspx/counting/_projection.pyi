from collections.abc import Callable

from gspx.counting._index import Occurrences
from gspx.counting._sequences import Sequences

class Projector:
    def __init__(self, data: Sequences, occurrences: Occurrences, check: Callable[[], None]) -> None: ...
