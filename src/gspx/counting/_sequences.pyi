from collections.abc import Callable

from gspx._util.arrays import Flags, Int32s, Int64s, Ints
from gspx.data.database import Database
from gspx.options.constraints import TimeLimits

def item_supports(
    db: Database, part: slice, weights: Int32s | None, check: Callable[[], None], by_transaction: bool
) -> Int32s: ...
def joined(pieces: list[Sequences]) -> Sequences: ...

class Sequences:
    n_items: int
    n_events: int
    n_positions: int
    n_sequences: int
    delayed: bool
    gapped: bool
    spanned: bool
    windowed: bool
    baskets: bool
    def use_weights(self, weights: Int32s) -> None: ...
    def mean_weight(self) -> float: ...
    def columns_in_use(self) -> tuple[bool, ...]: ...
    def arrays(self, wanted: Flags) -> tuple[Int32s, Int64s, Int64s, list[Ints]]: ...
    def longest_range(self) -> int: ...
    def mean_range(self) -> float: ...
    def __init__(
        self,
        db: Database,
        rows: Int64s,
        codes: Int32s,
        n_items: int,
        limits: TimeLimits,
        check: Callable[[], None],
        keeps_origin: bool,
    ) -> None: ...
