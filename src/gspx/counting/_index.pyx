"""The tables that the carrying counter reads: by item, and by position."""

cimport cython
from libc.stdint cimport int32_t, uint64_t

from gspx.counting._bits cimport set_bit
from gspx.counting._sequences cimport Pulse, Sequences, beat

import numpy as np


@cython.final
cdef class Occurrences:
    """Bitmaps take at most `room` bytes."""

    def __init__(self, Sequences data, Py_ssize_t room, check):
        cdef Pulse pulse = Pulse(check)
        cdef Py_ssize_t position, event, item
        self.bitmap_size = data.n_positions // 8 + 16  # a load may start a stride past the end
        self.n_bitmaps = min(data.n_items, room // self.bitmap_size)
        self.nbytes = self.n_bitmaps * self.bitmap_size
        self.bitmaps = np.zeros((self.n_bitmaps, self.bitmap_size), np.uint8)
        self.positions = np.empty(data.n_events, np.int32)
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
                    beat(pulse, 2)
            for item in range(self.n_bitmaps):
                for event in range(self.offsets[item], self.offsets[item + 1]):
                    set_bit(&self.bitmaps[item, 0], self.positions[event])
                beat(pulse, self.offsets[item + 1] - self.offsets[item])


@cython.final
cdef class ItemSets:
    """Bit sets take at most `room` bytes."""

    def __init__(self, Sequences data, Py_ssize_t room, check):
        cdef Pulse pulse = Pulse(check)
        cdef bint keeps_held = data.baskets or data.spanned
        self.width = MAX_WORDS
        while self.width > 1 and data.n_items <= 32 * self.width:
            self.width //= 2
        while 8 * self.width * data.n_positions * (1 + keeps_held) > room:
            self.width //= 2
        self.follow = np.zeros(data.n_positions * self.width, np.uint64)
        self.held = np.zeros(data.n_positions * self.width, np.uint64) if keeps_held else self.follow
        self.rare = np.empty(data.n_events + 1 if data.n_items > 64 * self.width else 0, np.int32)
        self.rare_offsets = np.zeros(data.n_positions + 1 if self.rare.shape[0] else 0, np.int32)
        with nogil:
            if self.rare.shape[0]:
                list_rare(self, data, pulse)
            if self.width:
                fill_held(self, data, pulse)
                fill_follow(self, data, pulse)
        self.nbytes = self.follow.nbytes * (1 + keeps_held) + self.rare.nbytes + self.rare_offsets.nbytes


cdef int list_rare(ItemSets self, Sequences data, Pulse pulse) except -1 nogil:
    cdef Py_ssize_t position, event, count = 0
    for position in range(data.n_positions):
        for event in range(data.offsets[position], data.offsets[position + 1]):
            self.rare[count] = data.items[event]
            count += data.items[event] >= 64 * self.width
        self.rare_offsets[position + 1] = count
        beat(pulse, 2)
    return 0


cdef int fill_held(ItemSets self, Sequences data, Pulse pulse) except -1 nogil:
    cdef Py_ssize_t position, event, item, width = self.width
    for position in range(data.n_positions):
        for event in range(data.offsets[position], data.offsets[position + 1]):
            item = data.items[event]
            self.held[position * width + (item >> 6 & width - 1)] |= <uint64_t>(item < 64 * width) << (item & 63)
        beat(pulse, 4)
    return 0


cdef int fill_follow(ItemSets self, Sequences data, Pulse pulse) except -1 nogil:
    """A sliding union in linear time. `held` may be `follow` itself: a row is read before it is written.

    The range lo .. hi is cut at `cut`. Row p of `follow` holds, for now, the union of p .. cut, and
    `tail` that of cut .. hi. When lo passes the cut, the cut moves to hi.
    """
    cdef Py_ssize_t position, other, lo, hi, cut = 0, tail_end = 0, width = self.width
    cdef ItemSet tail, items
    clear(&tail)
    for position in range(data.n_positions):
        lo, hi = data.after[position], data.reach[position]
        clear(&items)
        if lo < hi and lo >= cut:
            for other in range(hi - 1, lo - 1, -1):
                unite(&items, &self.held[other * width], width)
                store(&items, &self.follow[other * width], width)
            cut = tail_end = hi
            clear(&tail)
        elif lo < hi:
            for other in range(tail_end, hi):
                unite(&tail, &self.held[other * width], width)
            tail_end = hi
            items = tail
            unite(&items, &self.follow[lo * width], width)
        store(&items, &self.follow[position * width], width)
        beat(pulse, 4)
    return 0
