"""From keys to their indices among rising `keys`, which start at 1, or to ABSENT.

A negative key gives NOT_CONTIGUOUS.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from gspx._util.arrays import Int32s, Int64s, Ints
from gspx.model.trie import ABSENT, positions_in
from gspx.search.gsp.level import NOT_CONTIGUOUS

Lookup: TypeAlias = Callable[[Ints], Int32s]


def binary_lookup(keys: Int64s) -> Lookup:
    return lambda wanted: np.where(wanted < 0, NOT_CONTIGUOUS, positions_in(keys, wanted)).astype(np.int32)


def table_lookup(keys: Int64s, size: int) -> Lookup:
    """For keys up to `size`."""
    table = np.full(size + 1, ABSENT, np.int32)
    table[keys] = np.arange(len(keys), dtype=np.int32)
    table[0] = NOT_CONTIGUOUS
    return lambda wanted: table.take(wanted, mode="clip")
