"""From a raw log to the sequences that a question is about. Each function gives new `Events`."""

import dataclasses
import functools
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from gspx._util.arrays import Flags, Int32s, Int64s, lengths_of, offsets_of, ranges, rows_of
from gspx._util.suggesting import MOST_SUGGESTIONS, no_item
from gspx.data.vocabulary import Vocabulary, item_set
from gspx.errors import InputError, warn
from gspx.model.clock import Clock
from gspx.model.durations import LimitLike, limit_in_ticks, parse_limit
from gspx.model.events import Events
from gspx.model.labels import codes_of
from gspx.tables.spelling import objects

COLLAPSED, SESSIONS = "collapsed", "sessions at pauses over"


def holders(events: Events, items: Any) -> tuple[Flags, str]:
    """Whether each sequence holds one of the items, and their names."""
    codes, names = _codes("having", items, events)
    hits = offsets_of(np.isin(events.items, codes))
    return lengths_of(hits.take(events.transaction_offsets.take(events.sequence_offsets))) > 0, names


def before(events: Events, items: Any) -> Events:
    codes, names = _codes("before", items, events)
    offsets, starts = events.transaction_offsets, events.sequence_offsets
    hits = np.append(np.isin(events.items, codes).nonzero()[0], len(events.items))
    first_hits = hits.take(hits.searchsorted(offsets.take(starts[:-1])))
    stops = np.minimum(offsets.searchsorted(first_hits, "right") - 1, starts[1:])
    return noted(up_to(events, stops), f"before {names}")


def first(events: Events, length: LimitLike) -> Events:
    most, text = _in_ticks("first", length, events)
    starts = events.sequence_offsets
    ticks = np.arange(starts[-1]) if events.times is None else events.times
    elapsed = _between(ticks.take(starts[:-1].repeat(lengths_of(starts))), ticks)
    return noted(only(events, elapsed <= most), f"first {text}")


class SessionIds(Sequence[Hashable]):
    """Pairs of an id and a number. Making them takes longer than finding the sessions, so it waits."""

    def __init__(self, ids: Sequence[Hashable], owners: Int64s, numbers: Int64s) -> None:
        self._ids, self._owners, self._numbers = ids, owners, numbers

    @functools.cached_property
    def pairs(self) -> tuple[Hashable, ...]:
        return tuple(zip(objects(self._ids).take(self._owners).tolist(), self._numbers.tolist(), strict=True))

    def __len__(self) -> int:
        return len(self._owners)

    def __getitem__(self, index: Any) -> Any:
        return self.pairs[index]


def sessions(events: Events, pause: LimitLike) -> Events:
    times, starts = events.times, events.sequence_offsets
    if times is None and starts[-1]:
        raise InputError("sessions needs times to find the pauses: name the time column (time=, --time)")
    most, text = _in_ticks("sessions", pause, events)
    opens = np.zeros(starts[-1] + 1, bool)
    if times is not None:
        opens[1:-1] = _between(times[:-1], times[1:]) > most
    opens[starts] = False
    cuts = opens.nonzero()[0]
    counts = lengths_of(cuts.searchsorted(starts)) + 1
    owners, groups = np.arange(len(counts)).repeat(counts), events.groups
    split = dataclasses.replace(
        events,
        sequence_offsets=np.sort(np.concatenate([starts, cuts]), kind="stable"),
        ids=SessionIds(events.ids or range(len(counts)), owners, ranges(np.ones_like(counts), counts)),
        groups=None if groups is None else objects(groups).take(owners).tolist(),
    )
    return noted(split, f"{SESSIONS} {text}")


def collapse(events: Events) -> Events:
    items, offsets = item_sets(events)
    sizes = lengths_of(offsets)
    # Only a transaction of the same size as the one before it needs a look at its items.
    alike = (sizes[1:] == sizes[:-1]).nonzero()[0] + 1
    sizes = sizes.take(alike)
    own = ranges(offsets.take(alike), sizes)
    differences = offsets_of(items.take(own) != items.take(own - sizes.repeat(sizes)))
    kept = np.ones(len(offsets), bool)
    kept[alike] = lengths_of(differences.take(offsets_of(sizes))) > 0
    kept[events.sequence_offsets] = True
    return noted(only(events, kept[:-1]), COLLAPSED)


def untimed(events: Events) -> Events:
    clock = events.clock if events.times is None else Clock(replaces_times=True)
    return noted(dataclasses.replace(events, times=None, clock=clock), "untimed")


def was_shaped(source: Mapping[str, str], step: str) -> bool:
    return any(done.startswith(step) for done in source.get("shaping", "").split(", "))


def item_sets(events: Events) -> tuple[Int32s, Int64s]:
    """The distinct codes of each transaction in rising order, and their offsets."""
    items, offsets = events.items, events.transaction_offsets
    rises = np.ones(len(items) + 1, bool)
    rises[1:-1] = items[1:] > items[:-1]
    rises[offsets] = True
    if rises.all():
        return items, offsets
    keys = np.sort(rows_of(offsets) << 32 | items)
    is_new = np.diff(keys, prepend=-1) > 0
    return keys[is_new].astype(np.int32), offsets_of(is_new).take(offsets)


def up_to(events: Events, stops: Int64s) -> Events:
    """With the transaction at which each sequence stops."""
    starts = events.sequence_offsets
    return only(events, np.arange(starts[-1]) < stops.repeat(lengths_of(starts)))


def only(events: Events, kept: Flags) -> Events:
    """With a flag for each transaction."""
    if kept.all():
        return events
    rows = kept.nonzero()[0]
    starts = events.transaction_offsets.take(rows)
    sizes = events.transaction_offsets[1:].take(rows) - starts
    return dataclasses.replace(
        events,
        items=events.items.take(starts if (sizes == 1).all() else ranges(starts, sizes)),
        transaction_offsets=offsets_of(sizes),
        sequence_offsets=rows.searchsorted(events.sequence_offsets),
        times=None if events.times is None else events.times.take(rows),
    )


def _codes(name: str, items: Any, events: Events) -> tuple[Int64s, str]:
    """Of some items, and their text."""
    names = Vocabulary(events.labels).spell(sorted(item_set(name, items), key=repr))
    if not names:
        raise InputError(f"{name} names no item: give one, or a list of them")
    codes = codes_of(events.labels, names)
    known = events.labels if np.count_nonzero(codes < 0) <= MOST_SUGGESTIONS else ()
    for label, code in zip(names, codes.tolist(), strict=True):
        if code < 0 and len(events.labels):
            warn(no_item(label, known))
    return codes, " or ".join(map(str, names))


def _in_ticks(name: str, length: LimitLike, events: Events) -> tuple[np.uint64, str]:
    """A length of time, and its text."""
    if (limit := parse_limit(name, length)) is None:
        raise InputError(f'{name} needs a length of time, such as 30 or "30m", not {length!r}')
    # Data without transactions has no clock, and takes any length.
    ticks = limit_in_ticks(name, limit, events.clock) if events.sequence_offsets[-1] else 0
    return np.uint64(ticks or 0), str(limit)


def _between(earlier: Int64s, later: Int64s) -> Any:
    """Unsigned, as two times may be more than 2**63 apart."""
    return (later - earlier).view(np.uint64)


def noted(events: Events, step: str) -> Events:
    """Summaries and reports say how the data was shaped."""
    steps = filter(None, [events.source.get("shaping"), step])
    return dataclasses.replace(events, source={**events.source, "shaping": ", ".join(steps)})
