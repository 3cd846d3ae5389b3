"""The kernels' copy of a Database: only the wanted items, and time limits turned into positions."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from gspx.counting.carrying._bits cimport prefetch

import numpy as np


@cython.final
cdef class Poller:
    """Lets a long loop be interrupted."""

    def __init__(self, check):
        self.check = check

    cdef int call(self) except -1 nogil:
        self.work = 0
        with gil:
            self.check()
        return 0


# A Database may share its arrays with the caller, so the two loops that read one check their bounds.
@cython.boundscheck(True)
def item_supports(db, part, const int32_t[::1] weights, check, bint by_transaction):
    """How many of this slice of the sequences hold each item, or how many of their transactions.

    `weights` has one for each sequence, or is None.
    """
    cdef const int32_t[::1] items = db.items
    cdef const int64_t[::1] transactions = db.transaction_offsets
    cdef const int64_t[::1] sequences = db.sequence_offsets[part.start:part.stop + 1]
    if by_transaction:
        transactions = db.transaction_offsets[sequences[0]:sequences[sequences.shape[0] - 1] + 1]
    # The last holder that had the item, above its count: one word is updated faster than two.
    found = np.zeros(len(db.labels), np.int64)
    cdef int64_t[::1] cells = found
    cdef Poller poller = Poller(check)
    cdef Py_ssize_t holder, event, lo, hi, first = part.start
    cdef int64_t cell, weight
    with nogil:
        for holder in range(1, transactions.shape[0] if by_transaction else sequences.shape[0]):
            lo = transactions[holder - 1 if by_transaction else sequences[holder - 1]]
            hi = transactions[holder if by_transaction else sequences[holder]]
            if holder + 16 < sequences.shape[0]:
                prefetch(&transactions[0] + sequences[holder + 16] * (not by_transaction))
            weight = 1 if weights is None else weights[first + holder - 1]
            for event in range(lo, hi):
                cell = cells[items[event]]
                cell += weight & -<int64_t>(cell >> 32 != holder)
                cells[items[event]] = <int64_t>holder << 32 | <uint32_t>cell
            poll(poller, hi - lo + 1)
    return found.astype(np.int32)


@cython.final
cdef class Sequences:
    """These `rows` of a Database. `codes` maps its items to 0 .. n_items - 1, or to -1 to drop them."""

    def __init__(
        self, db, const int64_t[::1] rows, const int32_t[::1] codes, Py_ssize_t n_items, limits, check,
        bint keeps_origin,
    ):
        cdef Poller poller = Poller(check)
        self.n_items, self.n_sequences = n_items, rows.shape[0]
        recode(self, db, rows, codes, keeps_origin or any([limit is not None for limit in limits]), poller)

        # A limit that makes no difference shares the array of no limit.
        stops, adjacent = stops_of(self), adjacent_of(self)

        def horizons(limit, most, unlimited):
            if limit is None:
                return unlimited
            found = horizons_of(self, db.times, limit, most, poller)
            return unlimited if np.array_equal(found, unlimited) else found

        after = horizons(limits.min_gap, stops, adjacent)
        span = horizons(limits.max_span, stops, stops)
        reach = horizons(limits.max_gap, span, span)
        window_end = horizons(limits.window, span, adjacent)
        self.after, self.reach, self.span, self.window_end = after, reach, span, window_end
        self.delayed, self.spanned = after is not adjacent, span is not stops
        self.gapped, self.windowed = reach is not span, window_end is not adjacent
        self.baskets = self.windowed or self.n_events > self.n_positions
        self.run_weights, self.run_stops = np.ones(1, np.int32), np.int32([self.n_positions])
        if not keeps_origin:
            self.origin = np.zeros(0, np.int32)

    def use_weights(self, weights):
        """One for each sequence. Equal ones should lie together."""
        lasts = np.diff(weights, append=0).nonzero()[0]
        self.run_weights, self.run_stops = weights[lasts], np.asarray(self.starts)[lasts + 1]

    def mean_weight(self):
        """By position."""
        lengths = np.diff(self.run_stops, prepend=0).astype(np.int64)
        return int(lengths @ np.asarray(self.run_weights)) / <double>max(self.n_positions, 1)

    def columns_in_use(self):
        """Of those of `arrays`."""
        return self.n_events > self.n_positions, self.delayed, self.gapped, self.spanned, self.windowed

    def arrays(self, wanted):
        """All that the kernels see, as the fields of a `variants.Part`.

        Each limit's column ends where its sequence does, so its steps say all about it.
        """
        starts = np.asarray(self.starts).astype(np.int64)
        columns = [self.offsets, self.after, self.reach, self.span, self.window_end]
        columns = [np.asarray(column) for column, is_wanted in zip(columns, wanted) if is_wanted]
        bounds = np.asarray(self.offsets).take(starts).astype(np.int64) if wanted[0] else starts
        return np.asarray(self.items)[:self.n_events], bounds, starts, columns

    def longest_range(self):
        """The most positions that can follow a match, or lie in a window."""
        cdef Py_ssize_t position, longest = 0
        for position in range(self.n_positions):
            longest = max(longest, max(self.reach[position], self.window_end[position]) - position)
        return longest

    def mean_range(self):
        """About how many events can follow a match."""
        if not self.n_positions:
            return 0.0
        stride = self.n_positions // 2048 | 1
        lengths = np.asarray(self.reach)[::stride] - np.asarray(self.after)[::stride]
        return float(lengths.clip(0).mean()) * self.n_events / self.n_positions


def joined(list pieces):
    """Several copies without weights as one, so that threads can each make a piece of it."""
    if len(pieces) == 1:
        return pieces[0]
    cdef Sequences piece, whole = Sequences.__new__(Sequences)
    cdef Py_ssize_t events = 0, positions = 0, sequences = 0
    cdef bint has_origin = False
    for piece in pieces:
        whole.n_items = piece.n_items
        whole.n_events += piece.n_events
        whole.n_positions += piece.n_positions
        whole.n_sequences += piece.n_sequences
        whole.delayed |= piece.delayed
        whole.gapped |= piece.gapped
        whole.spanned |= piece.spanned
        whole.windowed |= piece.windowed
        whole.baskets |= piece.baskets
        has_origin |= piece.origin.shape[0] > 0
    size = whole.n_positions
    whole.items, whole.starts = padded(whole.n_events), padded(whole.n_sequences)
    whole.offsets, whole.owner, whole.origin = padded(size + 1), padded(size), padded(size * has_origin)
    whole.span = stops = np.empty(size, np.int32)
    whole.reach = np.empty(size, np.int32) if whole.gapped else stops
    adjacent = adjacent_of(whole)
    whole.after = np.empty(size, np.int32) if whole.delayed else adjacent
    whole.window_end = np.empty(size, np.int32) if whole.windowed else adjacent
    whole.run_weights, whole.run_stops = np.ones(1, np.int32), np.int32([whole.n_positions])
    for piece in pieces:
        with nogil:
            move(piece.items, piece.n_events, 0, whole.items, events)
            move(piece.starts, piece.n_sequences + 1, positions, whole.starts, sequences)
            move(piece.offsets, piece.n_positions + 1, events, whole.offsets, positions)
            move(piece.owner, piece.n_positions, sequences, whole.owner, positions)
            move(piece.origin, piece.n_positions * has_origin, 0, whole.origin, positions)
            move(piece.span, piece.n_positions, positions, whole.span, positions)
            move(piece.reach, piece.n_positions * whole.gapped, positions, whole.reach, positions)
            move(piece.after, piece.n_positions * whole.delayed, positions, whole.after, positions)
            move(piece.window_end, piece.n_positions * whole.windowed, positions, whole.window_end, positions)
        events, positions = events + piece.n_events, positions + piece.n_positions
        sequences += piece.n_sequences
    return whole


cdef padded(Py_ssize_t count):
    """Room for `count` entries and one more, as `recode` leaves it."""
    array = np.empty(count + 1, np.int32)
    array[count] = 0
    return array


cdef inline int move(
    const int32_t[::1] source, Py_ssize_t count, int32_t shift, const int32_t[::1] target, Py_ssize_t start
) except -1 nogil:
    cdef Py_ssize_t i
    cdef int32_t* out = <int32_t*>&target[start] if count else NULL
    for i in range(count):
        out[i] = source[i] + shift
    return 0


@cython.boundscheck(True)
cdef int recode(
    Sequences self, db, const int64_t[::1] rows, const int32_t[::1] codes, bint with_origin, Poller poller
) except -1:
    cdef const int32_t[::1] source = db.items
    cdef const int64_t[::1] transactions = db.transaction_offsets, sequences = db.sequence_offsets
    cdef Py_ssize_t sequence, transaction, event, item, before, lo, hi, events = 0, positions = 0
    with nogil:
        for sequence in range(self.n_sequences):
            lo, hi = sequences[rows[sequence]], sequences[rows[sequence] + 1]
            positions += hi - lo
            events += transactions[hi] - transactions[lo]
    # Each has room for one entry more: entries are written first and kept by moving on.
    cdef int32_t[::1] items = np.empty(events + 1, np.int32)
    cdef int32_t[::1] offsets = np.zeros(positions + 2, np.int32)
    cdef int32_t[::1] owner = np.empty(positions + 1, np.int32)
    cdef int32_t[::1] origin = np.empty(positions * with_origin + 1, np.int32)
    cdef int32_t[::1] starts = np.zeros(self.n_sequences + 1, np.int32)
    cdef int32_t[::1] seen_in = np.full(self.n_items + 1, -1, np.int32)
    cdef bint is_flat = events == positions
    events = positions = 0
    with nogil:
        for sequence in range(self.n_sequences):
            lo, hi = sequences[rows[sequence]], sequences[rows[sequence] + 1]
            for transaction in range(lo, hi):
                before, event = events, transactions[transaction]
                if is_flat and transactions[transaction + 1] == event + 1:  # it cannot hold an item twice
                    items[events] = item = codes[source[event]]
                    events += item >= 0
                else:
                    for event in range(event, transactions[transaction + 1]):
                        items[events] = item = codes[source[event]]
                        events += (item >= 0) & (seen_in[item + 1] != transaction)
                        seen_in[item + 1] = transaction
                owner[positions] = sequence
                origin[positions * with_origin] = transaction
                offsets[positions + 1] = events
                positions += events > before
            starts[sequence + 1] = positions
            poll(poller, 4 * (transactions[hi] - transactions[lo]) + 1)
    self.items, self.offsets, self.starts, self.owner, self.origin = items, offsets, starts, owner, origin
    self.n_events, self.n_positions = events, positions
    return 0


cdef adjacent_of(Sequences self):
    """For each position, the next."""
    if self.n_events == self.n_positions:
        return np.asarray(self.offsets)[1:self.n_positions + 1]
    return np.arange(1, self.n_positions + 1, dtype=np.int32)


cdef stops_of(Sequences self):
    """For each position, where its sequence ends."""
    found = np.empty(self.n_positions, np.int32)
    cdef int32_t[::1] stops = found
    cdef Py_ssize_t position
    with nogil:
        for position in range(self.n_positions):
            stops[position] = self.starts[self.owner[position] + 1]
    return found


cdef horizons_of(
    Sequences self, const int64_t[::1] times, uint64_t limit, const int32_t[::1] most, Poller poller
):
    """For each position, the first later one that is more than `limit` away, or `most` if that is before."""
    found = np.empty(self.n_positions, np.int32)
    cdef int32_t[::1] horizons = found
    cdef const int64_t* ticks = NULL
    cdef Py_ssize_t position, beyond = 0
    cdef uint64_t now
    if times is not None and times.shape[0]:
        ticks = &times[0]
    with nogil:
        for position in range(self.n_positions):
            now, beyond = tick_at(ticks, self.origin[position]), max(beyond, position + 1)
            while beyond < most[position] and tick_at(ticks, self.origin[beyond]) - now <= limit:
                beyond += 1
            horizons[position] = beyond
            poll(poller, 4)
    return found


cdef inline uint64_t tick_at(const int64_t* ticks, Py_ssize_t transaction) noexcept nogil:
    """Unsigned, so that the difference of any two times in order is exact."""
    return transaction if ticks == NULL else ticks[transaction]
