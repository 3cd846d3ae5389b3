"""Finds the sequences that the kernels cannot tell apart, so that each kind is counted once."""

cimport cython
from cpython.ref cimport PyObject
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free

from gspx.counting._sequences cimport Poller, Sequences, poll
from gspx.counting.carrying._bits cimport prefetch

import numpy as np

cdef extern from *:
    """
    #define ODD_MULTIPLIER 0x9E3779B97F4A7C15ULL
    """
    const uint64_t ODD_MULTIPLIER


# Stretches of a sequence's arrays. Less their bases, they are all that the kernels see of it.
cdef struct Column:
    const int32_t* values
    Py_ssize_t size
    int32_t base


cdef struct Slot:
    uint32_t hash
    int32_t after_first  # 0 if it is free


cdef enum:
    MAX_COLUMNS = 6
    AHEAD = 16  # slots are fetched this many sequences before they are needed
    TOO_SHORT = -1  # to hold a pair


@cython.final
cdef class Variants:
    """Among the sequences of several parts, which are numbered through all of them.

    Call the methods in their order. Those that take a part may run side by side.
    """

    cdef list parts
    cdef PyObject** pointers  # to the parts, for use without the GIL
    cdef int64_t[::1] starts  # part -> its first sequence
    cdef uint32_t[::1] hashes
    cdef int32_t[::1] firsts  # sequence -> the first of its kind
    cdef object check
    cdef bint baskets, delayed, gapped, spanned, windowed  # in any part

    def __init__(self, list parts, check):
        self.parts, self.check = parts, check
        self.pointers = <PyObject**>calloc(len(parts), sizeof(PyObject*))
        if self.pointers == NULL:
            raise MemoryError()
        self.starts = np.cumsum([0] + [part.n_sequences for part in parts], dtype=np.int64)
        self.hashes = np.empty(self.starts[len(parts)], np.uint32)
        self.firsts = np.empty(self.starts[len(parts)], np.int32)
        cdef Sequences data
        for number, data in enumerate(parts):
            self.pointers[number] = <PyObject*>data
            self.baskets |= data.n_events > data.n_positions
            self.delayed |= data.delayed
            self.gapped |= data.gapped
            self.spanned |= data.spanned
            self.windowed |= data.windowed

    def __dealloc__(self):
        free(self.pointers)

    def hash_part(self, Py_ssize_t part):
        cdef Sequences data = self.parts[part]
        cdef Poller poller = Poller(self.check)
        cdef Column[MAX_COLUMNS] columns
        cdef Py_ssize_t row, c, i, start = self.starts[part]
        cdef uint64_t state
        with nogil:
            for row in range(data.n_sequences):
                state = 0
                for c in range(columns_of(self, data, row, columns)):
                    for i in range(columns[c].size):
                        state = mixed(state) + columns[c].values[i] - columns[c].base + 1
                self.hashes[start + row] = mixed(mixed(state)) >> 32
                self.firsts[start + row] = start + row if columns[0].size > 1 else TOO_SHORT
                poll(poller, 2 * columns[0].size + 1)

    def pair_by_hash(self):
        cdef Py_ssize_t sequence, slot, count = self.hashes.shape[0], n_slots = count + count // 2 + 1
        cdef Slot[::1] slots = np.zeros(n_slots, [("hash", np.uint32), ("after_first", np.int32)])
        cdef Poller poller = Poller(self.check)
        cdef uint32_t value
        with nogil:
            for sequence in range(count):
                prefetch(&slots[<uint64_t>self.hashes[min(sequence + AHEAD, count - 1)] * n_slots >> 32])
                poll(poller, 8)
                if self.firsts[sequence] == TOO_SHORT:
                    continue
                value = self.hashes[sequence]
                slot = <uint64_t>value * n_slots >> 32
                while slots[slot].after_first and slots[slot].hash != value:
                    slot = slot + 1 if slot + 1 < n_slots else 0
                if not slots[slot].after_first:
                    slots[slot] = Slot(value, sequence + 1)
                self.firsts[sequence] = slots[slot].after_first - 1

    def verify(self, Py_ssize_t part):
        """A sequence that only shares its hash stays alone. Gives the number of events in the first ones."""
        cdef Sequences data = self.parts[part]
        cdef Poller poller = Poller(self.check)
        cdef Py_ssize_t row, first, size, n_events = 0, start = self.starts[part]
        with nogil:
            for row in range(data.n_sequences):
                first, size = self.firsts[start + row], events_in(data, row)
                if first != TOO_SHORT and (first == start + row or not are_equal(self, data, row, first)):
                    self.firsts[start + row] = start + row
                    n_events += size
                poll(poller, size + 16)
        return n_events

    def weights(self):
        """For the first sequence of each kind, how many there are; 0 for the others, and for those that are
        too short to hold a pair."""
        found = np.zeros(self.firsts.shape[0] + 1, np.int32)
        cdef int32_t[::1] weights = found
        cdef Py_ssize_t sequence
        with nogil:
            for sequence in range(self.firsts.shape[0]):
                weights[self.firsts[sequence] - TOO_SHORT] += 1
        return found[1:]


cdef inline uint64_t mixed(uint64_t state) noexcept nogil:
    return (state ^ state >> 32) * ODD_MULTIPLIER


cdef inline Py_ssize_t events_in(Sequences data, Py_ssize_t sequence) except -1 nogil:
    return data.offsets[data.starts[sequence + 1]] - data.offsets[data.starts[sequence]]


cdef inline Py_ssize_t columns_of(
    Variants self, Sequences data, Py_ssize_t sequence, Column* out
) except -1 nogil:
    cdef Py_ssize_t lo = data.starts[sequence], size = data.starts[sequence + 1] - lo, count = 1
    out[0] = Column(&data.items[data.offsets[lo]], events_in(data, sequence), 0)
    if not size:
        return count
    out[count] = Column(&data.offsets[lo], size, data.offsets[lo])
    count += self.baskets
    out[count] = Column(&data.after[lo], size, lo)
    count += self.delayed
    out[count] = Column(&data.reach[lo], size, lo)
    count += self.gapped
    out[count] = Column(&data.span[lo], size, lo)
    count += self.spanned
    out[count] = Column(&data.window_end[lo], size, lo)
    return count + self.windowed


cdef inline Py_ssize_t columns_at(Variants self, Py_ssize_t sequence, Column* out) except -1 nogil:
    cdef Py_ssize_t middle, part = 0, beyond = self.starts.shape[0] - 1
    while beyond - part > 1:
        middle = (part + beyond) >> 1
        part, beyond = (middle, beyond) if self.starts[middle] <= sequence else (part, middle)
    return columns_of(self, <Sequences>self.pointers[part], sequence - self.starts[part], out)


cdef inline bint are_equal(Variants self, Sequences data, Py_ssize_t row, Py_ssize_t other) except -1 nogil:
    cdef Column[MAX_COLUMNS] ours, theirs
    cdef Py_ssize_t c, i
    cdef int32_t differences = 0
    columns_of(self, data, row, ours)
    for c in range(columns_at(self, other, theirs)):
        if ours[c].size != theirs[c].size:
            return False
        for i in range(ours[c].size):
            differences |= (ours[c].values[i] - ours[c].base) ^ (theirs[c].values[i] - theirs[c].base)
    return differences == 0
