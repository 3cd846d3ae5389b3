from collections.abc import Callable

from gspx._util.arrays import Int32s
from gspx.counting._sequences import Sequences

class ItemIndex:
    def __init__(self, data: Sequences, check: Callable[[], None], uses_leaps: bool) -> None: ...
    def allow_bitmaps(self, ranked: Int32s, room: int) -> int: ...

class ItemSets:
    nbytes: int
    def __init__(
        self,
        data: Sequences,
        index: ItemIndex,
        ranked: Int32s,
        room: int,
        check: Callable[[], None],
        any_range: bool = False,
    ) -> None: ...
