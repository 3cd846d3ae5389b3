from collections.abc import Callable

from gspx.counting._sequences import Sequences

class Occurrences:
    nbytes: int
    def __init__(self, data: Sequences, room: int, check: Callable[[], None]) -> None: ...

class ItemSets:
    nbytes: int
    def __init__(self, data: Sequences, room: int, check: Callable[[], None]) -> None: ...
