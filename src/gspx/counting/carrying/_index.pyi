from collections.abc import Callable

from gspx._util.arrays import Int32s
from gspx.counting._sequences import Sequences

class ItemIndex:
    def __init__(self, data: Sequences, check: Callable[[], None], uses_leaps: bool) -> None: ...
    def allow_bitmaps(self, ranked: Int32s, room: int) -> int: ...

class ItemSets:
    nbytes: int
    n_words: int
    unfilled: list[int]
    def __init__(
        self, data: Sequences, index: ItemIndex, ranked: Int32s, room: int, any_range: bool
    ) -> None: ...
    def fill(self, part: int, check: Callable[[], None]) -> None: ...
