"""The prune phase where candidates are not listed: which groups of steps may extend each pattern."""

import numpy as np

from gspx.counting.interface import ALL_GROUPS, JOINING, Groups
from gspx.model.steps import opens
from gspx.search.gsp.join import Join


class Masks:
    """A step extends a pattern only if it extends each sub-pattern, and so does some step of its group.

    Of the paper's triples only (1 2)(3) may take a further step, with each item as a group:

    >>> from gspx.search.gsp.example import PAIRS, TRIPLES
    >>> bits = np.uint16([1 << (step >> 1) << JOINING * (step & 1) for step in range(10)])
    >>> Masks(Join(TRIPLES, len(PAIRS.step)), bits, contiguous=True)(slice(0, 6)).nonzero()[0].tolist()
    [0]
    """

    def __init__(self, join: Join, bits: Groups, contiguous: bool) -> None:
        """`bits` has that of each step's group."""
        self._level, self._contiguous = join.level, contiguous
        extended = join.children.nonzero()[0]
        self._children = np.zeros(len(join.children) + 1, np.uint16)
        self._children[extended] = np.bitwise_or.reduceat(
            bits.take(join.level.step), join.child_offsets.take(extended)
        )
        self._children[-1] = ALL_GROUPS  # for what is not contiguous

    def __call__(self, lefts: slice) -> Groups:
        masks = self._children.take(self._level.subs[:, lefts])
        if self._contiguous:
            masks = masks[:-1]  # less the item before its last, a candidate may have a wider gap
        else:
            # Where that item opened an element, the last opens it in its place.
            opening = masks[-1] & ((1 << JOINING) - 1)
            np.copyto(masks[-1], opening | opening << JOINING, where=opens(self._level.step[lefts]))
        found: Groups = np.bitwise_and.reduce(masks)
        return found
