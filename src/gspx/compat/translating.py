"""What the stand-ins share: their shares of support, and their flat patterns."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gspx.errors import InputError
from gspx.readers.coding import Coded, code_values
from gspx.results.spelling import objects
from gspx.trie import Trie


def least_support(share: float, n_sequences: int) -> int:
    """The least count that makes up a share, whether the share was typed or came from a division.

    >>> least_support(0.07, 100), least_support(5 / 6, 6), least_support(0.6, 4)
    (7, 5, 3)
    """
    count = math.ceil(Fraction(share) * n_sequences)
    return max(1, count - 1 if count and (count - 1) / n_sequences >= share else count)


def code_items(items: Sequence[Any]) -> Coded:
    try:
        return code_values(items)
    except TypeError as error:
        raise InputError(f"an item must be hashable, such as a text or a number ({error})") from None


def spell_flat(trie: Trie, singles: Sequence[Any]) -> NDArray[np.object_]:
    """Each node as the sum of its items' `singles`: tuples, or lists, of one label each."""
    flat = objects(singles).take(trie.step >> 1)
    for level in list(trie.levels())[1:]:
        flat[level] = flat.take(trie.prefix[level]) + flat[level]
    return flat
