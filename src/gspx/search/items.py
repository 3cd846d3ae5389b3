"""The frequent items, with which every search starts."""

from collections.abc import Hashable
from typing import NamedTuple, Self

import numpy as np

from gspx._util.arrays import Int32s, Int64s
from gspx.counting.interface import Counter
from gspx.model.labels import label_order
from gspx.model.steps import step_of
from gspx.model.trie import Trie


class FrequentItems(NamedTuple):
    """In the order of their labels, so that the trie's own order is the one that breaks ties in a result."""

    codes: Int64s  # in the data
    labels: list[Hashable]
    supports: Int32s
    n_seen: int  # frequent or not

    def trie(self) -> Trie:
        trie, n = Trie(), len(self.labels)
        trie.append(np.full(n, -1), step_of(np.arange(n)), self.supports)
        return trie

    @classmethod
    def of(cls, counter: Counter, threshold: int) -> Self:
        supports = counter.item_supports()
        codes = (supports >= threshold).nonzero()[0]
        labels = list(map(counter.labels.__getitem__, codes.tolist()))
        order = label_order(labels)
        codes = codes[order]
        return cls(
            codes, [labels[index] for index in order], supports[codes], int(np.count_nonzero(supports))
        )
