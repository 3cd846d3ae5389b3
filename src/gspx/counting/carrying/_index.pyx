"""The tables that the carrying counter reads: by item, and by position."""

cimport cython
from libc.stdint cimport INT32_MAX, int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from gspx.counting.carrying._bits cimport STRIDE, Leap, highest_bit, lowest_bit, set_bit
from gspx.counting._sequences cimport Poller, Sequences, poll

import numpy as np


@cython.final
cdef class ItemIndex:
    def __init__(self, Sequences data, check, bint uses_leaps):
        cdef Poller poller = Poller(check)
        cdef Py_ssize_t position, event, item
        self.bitmap_size = data.n_positions // 8 + 16  # a load may start a stride past the end
        self.has_bitmap = np.zeros(data.n_items, np.uint8)
        is_plain = not (data.gapped or data.windowed or data.spanned or data.delayed)
        self.wants_leaps = uses_leaps and is_plain and data.n_positions > 2 * STRIDE * data.n_sequences
        self.has_leaps = self.has_bitmap
        self.positions = np.empty(data.n_events + 1, np.int32)
        # A counting sort; each offset is kept one place late until its item has been filled in.
        self.offsets = np.zeros(data.n_items + 2, np.int32)
        with nogil:
            for event in range(data.n_events):
                self.offsets[data.items[event] + 2] += 1
            for item in range(data.n_items):
                self.offsets[item + 2] += self.offsets[item + 1]
            for position in range(data.n_positions):
                for event in range(data.offsets[position], data.offsets[position + 1]):
                    item = data.items[event]
                    self.positions[self.offsets[item + 1]] = position
                    self.offsets[item + 1] += 1
                if position & 1023 == 0:
                    poll(poller, 4096 * (data.n_events // data.n_positions))

    def allow_bitmaps(self, ranked, Py_ssize_t room):
        """Set aside bitmaps and leaps for as many of the first items as fit in `room`. Gives their size."""
        n_leaps = self.bitmap_size // 4
        n_rows = min(len(ranked), room // 2 // (8 * n_leaps)) * self.wants_leaps
        self.leap_rows, self.n_leap_rows = np.empty((n_rows, n_leaps), np.uint64), 0
        self.leap_row_of = np.full(len(self.has_bitmap), -1, np.int32)
        self.has_leaps = flags = np.zeros(len(self.has_bitmap), np.uint8)
        flags[ranked[:n_rows]] = True
        count = min(len(ranked), (room - self.leap_rows.nbytes) // self.bitmap_size)
        self.bitmaps, self.n_bitmaps = np.empty((count, self.bitmap_size), np.uint8), 0
        self.row_of = np.full(len(self.has_bitmap), -1, np.int32)
        self.has_bitmap = flags = np.zeros(len(self.has_bitmap), np.uint8)
        flags[ranked[:count]] = True
        return count * self.bitmap_size + self.leap_rows.nbytes

    cdef const uint8_t* bitmap(self, Py_ssize_t item) noexcept nogil:
        """Made on first use, as many never are."""
        cdef Py_ssize_t row
        with self.lock:
            if self.row_of[item] < 0:
                self.row_of[item] = self.n_bitmaps
                memset(&self.bitmaps[self.n_bitmaps, 0], 0, self.bitmap_size)
                self.mark(item, &self.bitmaps[self.n_bitmaps, 0])
                self.n_bitmaps += 1
            row = self.row_of[item]
        return &self.bitmaps[row, 0]

    cdef const Leap* leaps(self, Py_ssize_t item) noexcept nogil:
        cdef Py_ssize_t row
        with self.lock:
            if self.leap_row_of[item] < 0:
                self.leap_row_of[item] = self.n_leap_rows
                fill_leaps(self, item, <Leap*>&self.leap_rows[self.n_leap_rows, 0])
                self.n_leap_rows += 1
            row = self.leap_row_of[item]
        return <Leap*>&self.leap_rows[row, 0]

    cdef void mark(self, Py_ssize_t item, uint8_t* bitmap) noexcept nogil:
        cdef Py_ssize_t event
        for event in range(self.offsets[item], self.offsets[item + 1]):
            set_bit(bitmap, self.positions[event])


cdef void fill_leaps(ItemIndex self, Py_ssize_t item, Leap* leaps) noexcept nogil:
    cdef Py_ssize_t i, event
    cdef int32_t first, beyond = INT32_MAX
    memset(leaps, 0, self.leap_rows.shape[1] * sizeof(Leap))
    for event in range(self.offsets[item], self.offsets[item + 1]):
        leaps[self.positions[event] >> 5].bits |= <uint32_t>1 << (self.positions[event] & 31)
    for i in range(self.leap_rows.shape[1] - 1, -1, -1):
        leaps[i].beyond, first = beyond, 32 * i + lowest_bit(leaps[i].bits | <uint32_t>1 << 31)
        beyond = min(beyond, first | (INT32_MAX & -(leaps[i].bits == 0)))


@cython.final
cdef class ItemSets:
    """`ranked` has all items, those that will be asked for most first. Bits take at most `room` bytes.

    `any_range` asks for the tiers even where `follow` would serve the carrying counter.
    """

    def __init__(self, Sequences data, ItemIndex index, ranked, Py_ssize_t room, bint any_range):
        cdef Py_ssize_t tier, length, size = data.n_positions + 1
        self.data, self.index = data, index
        self.ranked, self.rank_of = ranked, np.argsort(ranked).astype(np.int32)
        self.has_follow = not (data.spanned or data.windowed)
        if self.has_follow and not any_range:
            self.n_tiers = data.baskets
        else:
            self.n_tiers = min(max(data.longest_range(), 1).bit_length(), MAX_TIERS)
        self.n_words = min(
            (data.n_items + 63) // 64, MAX_WORDS, room // (8 * size * (self.n_tiers + self.has_follow))
        )
        self.held = np.empty((self.n_words, self.n_tiers, size), np.uint64)
        self.follow = np.empty((self.n_words, size * self.has_follow), np.uint64)
        cdef bint has_rare = data.n_items > 64 * self.n_words
        self.lasts_only = self.has_follow and not (any_range or data.gapped or data.baskets)
        self.rare = np.empty((data.n_events + 1) * has_rare, np.int32)
        self.rare_offsets = np.empty(size * has_rare, np.int32)
        self.unfilled = list(range(-has_rare, self.n_words))
        self.nbytes = self.held.nbytes + self.follow.nbytes  # the lists are reckoned with the data

        for length in range(1, 1 << self.n_tiers):
            tier = highest_bit(length)
            self.covers[length] = Cover(tier * size, tier * size + length - (1 << tier), ~<uint64_t>0)

    def fill(self, Py_ssize_t part, check):
        cdef Poller poller = Poller(check)
        cdef int32_t[::1] seen_in = np.zeros(self.data.n_items * (part < 0 and self.lasts_only), np.int32)
        with nogil:
            if part < 0:
                list_rare(self, self.data, seen_in, poller)
            else:
                fill_word(self, part, poller)
        self.unfilled.remove(part)


cdef int fill_word(ItemSets self, Py_ssize_t word, Poller poller) except -1 nogil:
    cdef Py_ssize_t tier, size = self.data.n_positions + 1
    cdef uint64_t* held = &self.held[word, 0, 0] if self.n_tiers else &self.follow[word, 0]
    memset(held, 0, size * sizeof(uint64_t))
    fill_held(self, self.index, word, held, poller)
    if self.has_follow:
        fill_follow(self.data, held, &self.follow[word, 0])
        self.follow[word, size - 1] = 0
    for tier in range(1, self.n_tiers):
        fill_tier(held + (tier - 1) * size, held + tier * size, size, 1 << (tier - 1))
        poll(poller, size)
    return poll(poller, size)


cdef int list_rare(ItemSets self, Sequences data, int32_t[::1] seen_in, Poller poller) except -1 nogil:
    """From the end. With `seen_in`, an item is listed only at its last place in each sequence."""
    cdef Py_ssize_t position, event, item, count = data.n_events
    cdef bint is_listed
    self.rare_offsets[data.n_positions] = count
    for position in range(data.n_positions - 1, -1, -1):
        for event in range(data.offsets[position + 1] - 1, data.offsets[position] - 1, -1):
            item = data.items[event]
            self.rare[count - 1] = self.rank_of[item]
            is_listed = self.rank_of[item] >= 64 * self.n_words
            if seen_in.shape[0]:
                is_listed &= seen_in[item] != data.span[position]
                seen_in[item] = data.span[position]
            count -= is_listed
        self.rare_offsets[position] = count
    return poll(poller, data.n_events)


cdef int fill_held(
    ItemSets self, ItemIndex index, Py_ssize_t word, uint64_t* held, Poller poller
) except -1 nogil:
    cdef Py_ssize_t rank, item, event
    for rank in range(64 * word, min(64 * word + 64, self.ranked.shape[0])):
        item = self.ranked[rank]
        for event in range(index.offsets[item], index.offsets[item + 1]):
            held[index.positions[event]] |= bit_of(rank)
        poll(poller, index.offsets[item + 1] - index.offsets[item])
    return 0


cdef void fill_tier(const uint64_t* halves, uint64_t* tier, Py_ssize_t size, Py_ssize_t half) noexcept nogil:
    cdef Py_ssize_t position
    for position in range(size - half):
        tier[position] = halves[position] | halves[position + half]
    for position in range(max(size - half, 0), size):
        tier[position] = 0


cdef int fill_follow(Sequences data, const uint64_t* held, uint64_t* follow) except -1 nogil:
    """`held` may be `follow` itself: each entry is read before it is written."""
    cdef Py_ssize_t position, other, lo, hi, cut = 0, tail_end = 0
    cdef uint64_t items = 0, tail = 0, here
    if not (data.gapped or data.delayed):
        for position in range(data.n_positions - 1, -1, -1):
            here = held[position]
            items &= -<uint64_t>(data.reach[position] > position + 1)
            follow[position] = items
            items |= here
        return 0
    # A sliding union in linear time. The range lo .. hi is cut in two: follow[p] holds, for now, the
    # union of p .. cut, and `tail` that of cut .. hi. When lo passes the cut, the cut moves to hi.
    for position in range(data.n_positions):
        lo, hi, items = data.after[position], data.reach[position], 0
        if lo < hi and lo >= cut:
            for other in range(hi - 1, lo - 1, -1):
                items |= held[other]
                follow[other] = items
            cut, tail_end, tail = hi, hi, 0
        elif lo < hi:
            for other in range(tail_end, hi):
                tail |= held[other]
            tail_end, items = hi, tail | follow[lo]
        follow[position] = items
    return 0
