"""From the nodes of a trie to Python tuples and texts."""

import contextlib
import gc
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gspx.arrays import Ints
from gspx.text import ARROW, pattern_text
from gspx.trie import Trie

Elements: TypeAlias = tuple[tuple[Hashable, ...], ...]


class Pattern(NamedTuple):
    elements: Elements
    support: int

    @property
    def size(self) -> int:
        """The number of items."""
        return sum(map(len, self.elements))

    def __str__(self) -> str:
        return pattern_text(self.elements)


def spell(trie: Trie, nodes: Ints, labels: Sequence[Hashable]) -> list[Elements]:
    """Patterns as tuples. NumPy adds the tuples of a whole level at once, and equal parts are shared."""
    trie, nodes = _needed(trie, nodes)
    singles = objects([(label,) for label in labels])
    openers = objects([(single,) for single in singles])
    whole = np.empty(len(trie) + 1, object)
    whole[-1] = ()
    with collector_paused():
        for level in trie.levels():
            before, step = whole.take(trie.prefix[level]), trie.step[level]
            joined = (step & 1).nonzero()[0]
            np.add(
                before,
                openers.take(step >> 1),
                out=whole[level],
                where=step & 1 == 0 if len(joined) else True,
            )
            if len(joined):
                pairs = zip(before[joined].tolist(), singles.take(step[joined] >> 1).tolist(), strict=True)
                whole[level.start + joined] = objects([(*old[:-1], old[-1] + new) for old, new in pairs])
        elements: list[Elements] = whole.take(nodes).tolist()
    return elements


def spell_text(trie: Trie, nodes: Ints, labels: Sequence[Hashable]) -> list[str]:
    trie, nodes = _needed(trie, nodes)
    names = [str(label) for label in labels]
    # The closing bracket comes last, so that a longer pattern only ever adds to a shorter one.
    endings = objects([ending for name in names for ending in (f"){ARROW}({name}", f", {name}")])
    unclosed = np.empty(len(trie), object)
    for level in trie.levels():
        if level.start == 0:
            unclosed[level] = [f"({names[step >> 1]}" for step in trie.step[level].tolist()]
        else:
            np.add(unclosed.take(trie.prefix[level]), endings.take(trie.step[level]), out=unclosed[level])
    texts: list[str] = np.add(unclosed.take(nodes), objects([")"])).tolist()
    return texts


def _needed(trie: Trie, nodes: Ints) -> tuple[Trie, Ints]:
    return trie.restricted(nodes) if len(nodes) < len(trie) // 2 else (trie, nodes)


def objects(values: Sequence[Any]) -> NDArray[np.object_]:
    return np.fromiter(values, object, len(values))


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """Millions of new tuples would set off the cycle collector again and again, for nothing."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
