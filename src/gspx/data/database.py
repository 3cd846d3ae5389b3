"""The one form that all input takes."""

import dataclasses
import os
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gspx._util.arrays import Int32s, Int64s, Ints, frozen, lengths_of, offsets_of, ranges, take_rows
from gspx.data import shaping
from gspx.data.aligning import align
from gspx.errors import InputError
from gspx.model.clock import Clock
from gspx.model.durations import LimitLike
from gspx.model.events import MAX_ITEMS, Events, check_size
from gspx.readers.flat import from_flat
from gspx.readers.layout import Layout, LayoutOptions
from gspx.readers.layout import Ties as Ties
from gspx.readers.nested import from_nested

if TYPE_CHECKING:
    import polars as pl

    from gspx.data.listing import Durations, Variants


class Database:
    """Sequences of transactions, as flat arrays. It never changes, so threads can share it.

    Make one with `gspx.read` or one of the `from_*` methods.
    """

    __slots__ = ("_events",)

    def __init__(self, events: Events, ties: Ties = "merge") -> None:
        if not isinstance(events, Events):
            raise InputError(
                "make a Database with gspx.read or Database.from_frame, from_sequences, from_arrays"
            )
        if ties not in ("merge", "order"):
            raise InputError(f'ties must be "merge" or "order", not {ties!r}')
        check_size(len(events.items), "events")
        check_size(len(events.transaction_offsets) - 1, "transactions")
        check_size(len(events.sequence_offsets) - 1, "sequences")
        check_size(len(events.labels), "distinct items", MAX_ITEMS)
        if events.times is not None:
            events.clock.check_range(events.times)
        self._events = _sealed(_with_ties(events, ties))

    @classmethod
    def from_frame(cls, frame: Any, **options: Unpack[LayoutOptions]) -> Self:
        """From a pandas, polars, Arrow or DuckDB frame with a row for each event, or for each list of items.

        `sequence`, `item` and `time` name its columns. These and the other options are as for `gspx.read`,
        less those that concern a file.
        """
        from gspx.readers.table import from_frame  # polars is slow to import

        layout = Layout(**options)
        return cls(from_frame(frame, layout), layout.ties)

    @classmethod
    def from_sequences(
        cls, sequences: Iterable[Any], times: Iterable[Any] | None = None, *, ties: Ties = "merge"
    ) -> Self:
        """From nested lists: a list, tuple or set in a sequence is a transaction, anything else one item.

        `times` has a list for each sequence, with a time for each transaction, in rising order.
        """
        return cls(from_nested(sequences, times), ties)

    @classmethod
    def from_arrays(
        cls,
        items: ArrayLike,
        transaction_offsets: ArrayLike,
        sequence_offsets: ArrayLike,
        times: ArrayLike | None = None,
        *,
        labels: Sequence[Hashable] | None = None,
        ties: Ties = "merge",
    ) -> Self:
        """From flat arrays. Contiguous int32 items, and int64 offsets and times, are not copied.

        Transaction t holds `items[transaction_offsets[t]:transaction_offsets[t + 1]]`, and
        `sequence_offsets` cuts the transactions likewise. Items index `labels`, or are their own labels.
        Do not write to the arrays afterwards.
        """
        return cls(from_flat(items, transaction_offsets, sequence_offsets, times, labels), ties)

    @property
    def items(self) -> Int32s:
        """The code of each event: an index into `labels`."""
        return self._events.items

    @property
    def transaction_offsets(self) -> Int64s:
        return self._events.transaction_offsets

    @property
    def sequence_offsets(self) -> Int64s:
        return self._events.sequence_offsets

    @property
    def labels(self) -> Sequence[Hashable]:
        return self._events.labels

    @property
    def times(self) -> Int64s | None:
        """The time of each transaction in ticks of `clock`, or None if no times were given."""
        return self._events.times

    @property
    def ticks(self) -> Int64s:
        """As `times`, with positions where no times were given."""
        if self.times is not None:
            return self.times
        lengths = lengths_of(self.sequence_offsets)
        return ranges(np.zeros_like(lengths), lengths)

    @property
    def clock(self) -> Clock:
        return self._events.clock

    @property
    def ids(self) -> Sequence[Hashable]:
        """The user's id of each sequence; by default its number, from 0."""
        ids = self._events.ids
        if isinstance(ids, shaping.SessionIds):
            return ids.pairs
        return range(len(self)) if ids is None else ids

    @property
    def groups(self) -> Sequence[Hashable] | None:
        """The group of each sequence, if a `group` column was named."""
        return self._events.groups

    @property
    def skipped_rows(self) -> int:
        """How many rows had no sequence id or no item."""
        return self._events.skipped_rows

    @property
    def merged_events(self) -> int:
        """How many events of a table were dropped because their transaction already held their item."""
        return self._events.merged_events

    @property
    def source(self) -> Mapping[str, str]:
        """How the input was understood: its format, columns and time format."""
        return dict(self._events.source)

    @property
    def item_names(self) -> Mapping[int, str]:
        """The name of each item number, from the `@ITEM` lines of an SPMF file."""
        return dict(self._events.item_names)

    def take(self, sequences: ArrayLike) -> Self:
        """A database of some sequences, given by their numbers or by a flag for each."""
        chosen = np.asarray(sequences)
        try:
            rows: Ints = np.arange(len(self))[chosen if chosen.size else slice(0)].reshape(-1)
        except IndexError:
            raise InputError(f"expected sequence numbers below {len(self)}, or a flag for each") from None
        transactions, sequence_offsets = take_rows(self.sequence_offsets, rows)
        events, transaction_offsets = take_rows(self.transaction_offsets, transactions)
        ids, groups, numbers = self.ids, self.groups, rows.tolist()
        part = dataclasses.replace(
            self._events,
            items=self.items[events],
            transaction_offsets=transaction_offsets,
            sequence_offsets=sequence_offsets,
            times=None if self.times is None else self.times[transactions],
            ids=[ids[row] for row in numbers],
            groups=None if groups is None else [groups[row] for row in numbers],
        )
        return type(self)(part, "order")

    def align(self, values: Any) -> NDArray[Any]:
        """A value for each sequence, in this database's order: from a mapping or a pandas Series, by id."""
        return align(values, self.ids, len(self))

    def having(self, items: Any) -> Self:
        """Only the sequences that hold one of the items.

        >>> Database.from_sequences([["a", "b"], ["c"], ["b"]]).having("b").ids
        (0, 2)
        """
        flags, names = shaping.holders(self._events, items)
        return type(self)(shaping.noted(self.take(flags)._events, f"having {names}"), "order")

    def before(self, items: Any) -> Self:
        """Each sequence up to, and without, its first transaction that holds one of the items.

        >>> Database.from_sequences([["a", "quit", "b"], ["quit"]]).before("quit")
        <Database: 2 sequences, 1 transactions, 1 events>
        """
        return type(self)(shaping.before(self._events, items), "order")

    def first(self, length: LimitLike) -> Self:
        """The transactions at most `length` after their sequence's first. Without times, it counts steps."""
        return type(self)(shaping.first(self._events, length), "order")

    def sessions(self, pause: LimitLike) -> Self:
        """A new sequence wherever more than `pause` lies between two transactions.

        >>> Database.from_sequences([["a", "b", "c"]], times=[[1, 2, 9]]).sessions(5).ids
        ((0, 1), (0, 2))
        """
        return type(self)(shaping.sessions(self._events, pause), "order")

    def collapse(self) -> Self:
        """Without the transactions that equal the one before them: the first of a run stays."""
        return type(self)(shaping.collapse(self._events), "order")

    def untimed(self) -> Self:
        """Without times, so that limits count steps and `max_gap=1` means "directly follows"."""
        return type(self)(shaping.untimed(self._events), "order")

    def variants(self) -> "Variants":
        """Each distinct whole sequence with its count, commonest first.

        >>> list(Database.from_sequences([["a", "b"], ["c"], ["a", "b"]]).variants())
        [Variant(elements=(('a',), ('b',)), count=2), Variant(elements=(('c',),), count=1)]
        """
        from gspx.data.listing import variants_of

        return variants_of(self)

    def durations(self) -> "Durations":
        """The time from each sequence's first transaction to its last, longest first.

        It can be the outcome of `predictors`, also in data that was shaped further, as it goes by id.

        >>> list(Database.from_sequences([["a"], ["a", "b"]], times=[[3], [1, 5]]).durations())
        [Duration(sequence=1, duration=4, length=2), Duration(sequence=0, duration=0, length=1)]
        """
        from gspx.data.listing import durations_of

        return durations_of(self)

    def to_polars(self) -> "pl.DataFrame":
        """A row for each event: `sequence`, `time` (or else the position), `item`, and any `group`."""
        from gspx.data.listing import event_table

        return event_table(self).to_polars()

    def to_pandas(self) -> Any:
        """As `to_polars`."""
        from gspx.data.listing import event_table

        return event_table(self).to_pandas()

    def __len__(self) -> int:
        return len(self.sequence_offsets) - 1

    @property
    def shape(self) -> tuple[int]:
        """With this, scikit-learn splits a Database into Databases, and so keeps its times."""
        return (len(self),)

    @overload
    def __getitem__(self, index: int) -> list[frozenset[Hashable]]: ...
    @overload
    def __getitem__(self, index: slice | Sequence[Any] | NDArray[Any]) -> Self: ...
    def __getitem__(self, index: Any) -> list[frozenset[Hashable]] | Self:
        """The transactions of one sequence, as sets of labels; or a Database of several sequences."""
        if not isinstance(index, int | np.integer):
            return self.take(np.arange(len(self))[index])
        row = range(len(self))[index]
        offsets = self.transaction_offsets[self.sequence_offsets[row] : self.sequence_offsets[row + 1] + 1]
        labels = [self.labels[item] for item in self.items[offsets[0] : offsets[-1]].tolist()]
        cuts = (offsets - offsets[0]).tolist()
        return [frozenset(labels[cuts[t] : cuts[t + 1]]) for t in range(len(cuts) - 1)]

    def __iter__(self) -> Iterator[list[frozenset[Hashable]]]:
        return (self[row] for row in range(len(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._events, "order")

    def __repr__(self) -> str:
        transactions = len(self.transaction_offsets) - 1
        return (
            f"<Database: {len(self):,} sequences, {transactions:,} transactions, {len(self.items):,} events>"
        )


def as_database(data: Database | Iterable[Any]) -> Database:
    """Take plain lists wherever a `Database` is expected."""
    if isinstance(data, Database):
        return data
    if isinstance(data, str | os.PathLike):
        raise InputError("expected a Database or lists: open a file with gspx.read(path, ...)")
    if hasattr(data, "columns"):
        raise InputError(
            "expected a Database or lists: use Database.from_frame(frame, sequence=, item=, ...)"
        )
    return Database.from_sequences(data)


def _with_ties(events: Events, ties: Ties) -> Events:
    """Check that times rise, and merge the transactions of equal time if asked to."""
    times, starts = events.times, events.sequence_offsets
    if times is None:
        return events
    opens = np.zeros(len(times) + 1, bool)
    opens[starts] = True
    falls = (times[1:] < times[:-1]) & ~opens[1:-1]
    if falls.any():
        sequence = int(starts.searchsorted(falls.argmax(), "right")) - 1
        name = sequence if events.ids is None else events.ids[sequence]
        raise InputError(f"the times of sequence {name!r} fall: give its transactions in time order")
    opens[1:-1] |= times[1:] != times[:-1]
    if ties == "order" or opens.all():
        return events
    kept = opens.nonzero()[0]
    return dataclasses.replace(
        events,
        transaction_offsets=events.transaction_offsets[kept],
        sequence_offsets=offsets_of(opens[:-1])[starts],
        times=times[kept[:-1]],
    )


def _sealed(events: Events) -> Events:
    changes: dict[str, Any] = {}
    for name, value in vars(events).items():
        if isinstance(value, np.ndarray):
            changes[name] = frozen(value)
        elif isinstance(value, list):
            changes[name] = tuple(value)
    return dataclasses.replace(events, **changes)
