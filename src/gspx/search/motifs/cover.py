"""Which events belong to which use of which motif: `_cover.pyx` in plain Python.

A kind is an item or a motif. Every event is in exactly one use of a kind; a free event is a use of its own
item. A use goes by its first event, its head. Uses may lie among each other in any way.
"""

import bisect
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from gspx._util.arrays import Int32s
from gspx.search.motifs.chance import Chance
from gspx.search.motifs.code import NO_GAPS, Gaps
from gspx.search.motifs.layout import GAP_CLASSES, MAX_PARTNERS, Layout
from gspx.search.motifs.shapes import AFTER, AMONG, Shape


def gap_class(distance: int) -> int:
    return (distance - 1).bit_length()


class Cover:
    def __init__(self, layout: Layout, chance: Chance, check: Callable[[], None]) -> None:
        self._layout, self._check = layout, check
        self._tolls, self._slots, self._crowding = chance.tolls(), chance.slots(), chance.crowding()
        self.kinds = layout.items.copy()  # head -> its kind; -1 for other events
        self._uses: dict[int, list[int]] = {}  # an event that is not free -> the events of its use

    def charge(self, tolls: NDArray[np.int16]) -> None:
        self._tolls = tolls

    def pairs(
        self, heads: Int32s, x: int, y: int, side: int, weave: int, widest: int
    ) -> tuple[Int32s, Gaps, Gaps, Gaps, int]:
        """Match uses of x, among `heads`, with uses of y: near ones first, up to the widest class of gap.

        Also gives the gaps of the x's, of the y's and of the fused uses, and the toll that fusing would add.
        """
        pairs: list[tuple[int, int]] = []
        taken: set[int] = set()
        for gap, use in itertools.product(range(widest + 1), heads[self.kinds[heads] == x].tolist()):
            self._check()
            for partner in () if use in taken else self._partners(use, side, weave, gap):
                if self.kinds[partner] == y and partner != use and partner not in taken:
                    pairs.append((use, partner))
                    taken.update(pairs[-1])
                    break
        of_x, x_toll = self._add_up(self._events(use) for use, _ in pairs)
        of_y, y_toll = self._add_up(self._events(partner) for _, partner in pairs)
        of_both, toll = self._add_up(self._events(*pair) for pair in pairs)
        return np.array(pairs, np.int32).reshape(-1, 2), of_x, of_y, of_both, toll - x_toll - y_toll

    def fuse(self, pairs: Int32s, kind: int) -> Int32s:
        """Make each pair one use of `kind`, and give their heads."""
        return np.array([self._bind(self._events(*pair), kind) for pair in pairs.tolist()], np.int32)

    def release(self, heads: Int32s) -> None:
        for head in heads.tolist():
            for event in self._events(head):
                self.kinds[event] = self._layout.items[event]
                del self._uses[event]

    def measure(self, heads: Int32s) -> tuple[Gaps, int]:
        """The gaps and the toll of some uses."""
        return self._add_up(map(self._events, heads.tolist()))

    def places(self, heads: Int32s, length: int) -> Int32s:
        """For each of some uses, the positions of its `length` elements."""
        rows = [np.unique(self._layout.positions[self._events(head)]) for head in heads.tolist()]
        return np.array(rows, np.int32).reshape(-1, length)

    def place(self, shape: Shape, kind: int, anchors: Int32s, costs: Sequence[int], worth: int) -> Int32s:
        """Make uses of `kind` from free events, tight ones first, and give their heads.

        `anchors` are the events of its rarest item. A use's toll and gaps must cost less than `worth`.
        """
        heads = []
        classes = [gap for gap in range(GAP_CLASSES) if costs[gap] < worth] if len(shape) > 1 else [0]
        for gap, anchor in itertools.product(classes, anchors.tolist()):
            self._check()
            if events := self._match(shape, int(self._layout.positions[anchor]), 1 << gap):
                gaps, toll = self._add_up([events])
                if toll + np.dot(gaps, costs) < worth:
                    heads.append(self._bind(events, kind))
        return np.array(heads, np.int32)

    def span(self, use: int) -> tuple[int, int]:
        return int(self._layout.positions[use]), int(self._layout.positions[self._events(use)[-1]])

    def after(self, position: int) -> Iterable[int]:
        """The positions that may hold the next element, nearest first."""
        return range(position + 1, self._layout.reach[position])

    def before(self, position: int) -> Iterable[int]:
        return itertools.takewhile(lambda p: self._layout.reach[p] > position, reversed(range(position)))

    def starting_at(self, position: int) -> list[int]:
        return [event for event in self._offered(position) if self.kinds[event] >= 0]

    def ending_at(self, position: int) -> list[int]:
        return [use[0] for event in self._offered(position) if (use := self._events(event))[-1] == event]

    def weave(self, x: int, y: int) -> int:
        """How two uses lie among each other: see `shapes.woven`."""
        xs, ys = (set(self._layout.positions[self._events(use)].tolist()) for use in (x, y))
        return int("".join(str((p in xs) + 2 * (p in ys)) for p in sorted(xs | ys)), 4)

    def toll(self, event: int) -> int:
        return int(self._tolls[event])

    def rebate(self, position: int, filled: int) -> int:
        """What a toll falls by when the use itself fills some slots of the transaction."""
        size = self._layout.offsets[position + 1] - self._layout.offsets[position]
        return int(self._slots[size] - self._slots[max(size - filled, 1)])

    def _offered(self, position: int) -> range:
        return range(*self._layout.offsets[position : position + 2])[:MAX_PARTNERS]

    def _events(self, *uses: int) -> list[int]:
        return sorted(event for use in uses for event in self._uses.get(use, [use]))

    def _bind(self, events: list[int], kind: int) -> int:
        self.kinds[events] = -1
        self.kinds[events[0]] = kind
        self._uses.update(dict.fromkeys(events, events))
        return events[0]

    def _add_up(self, uses: Iterable[list[int]]) -> tuple[Gaps, int]:
        gaps, toll = list(NO_GAPS), 0
        for events in uses:
            self._check()
            positions = self._layout.positions[events].tolist()
            for i, event in enumerate(events[1:], 1):
                toll += self.toll(event)
                if filled := positions[:i].count(positions[i]):
                    crowding = int(self._crowding[self._layout.items[event]])
                    toll -= max(self.rebate(positions[i], filled) - crowding, 0)
                else:
                    gaps[gap_class(positions[i] - positions[i - 1])] += 1
        return tuple(gaps), toll

    def _partners(self, use: int, side: int, weave: int, gap: int) -> Iterator[int]:
        first, last = self.span(use)
        if side == AMONG:
            for position in range(first, last + 1):
                yield from (head for head in self.starting_at(position) if self.weave(use, head) == weave)
            return
        positions = self.after(last) if side == AFTER else self.before(first)
        for position in itertools.islice(positions, (1 << gap) // 2, 1 << gap):
            yield from self.starting_at(position) if side == AFTER else self.ending_at(position)

    def _match(self, shape: Shape, at: int, furthest: int) -> list[int]:
        """Free events for the shape, or none: its rarest item at `at`, each element as near as can be."""
        anchor = shape.index(min(shape))
        if not (events := self._free(shape[anchor], at)):
            return []
        for elements, near in ((shape[anchor + 1 :], self.after), (shape[:anchor][::-1], self.before)):
            known = at
            for element in elements:
                for position in itertools.islice(near(known), furthest):
                    if found := self._free(element, position):
                        events, known = events + found, position
                        break
                else:
                    return []
        return sorted(events)

    def _free(self, element: tuple[int, ...], position: int) -> list[int]:
        lo, hi = self._layout.offsets[position : position + 2].tolist()
        events = [bisect.bisect_left(self._layout.items, item, lo, hi - 1) for item in element]
        return events if tuple(self.kinds[events].tolist()) == element else []
