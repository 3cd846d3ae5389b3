from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from gspx.counting._sequences import Sequences
from gspx.counting.carrying._index import ItemIndex, ItemSets

class Projector:
    data: Sequences
    nbytes: int
    def __init__(
        self,
        data: Sequences,
        index: ItemIndex,
        sets: ItemSets | None,
        room: int | None,
        check: Callable[[], None],
    ) -> None: ...
    def keep_only_useful(self, thins: bool, shared_bits: NDArray[np.uint8] | None) -> None: ...

def window_shortcuts(data: Sequences) -> tuple[bool, NDArray[np.uint8] | None]: ...
def least_room(data: Sequences, index: ItemIndex) -> int: ...
