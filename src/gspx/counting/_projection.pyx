"""From the matches of a pattern to those of the pattern with one item more.

Which matches a pattern needs depends on the limits:

- Without max_gap and window, an earlier end is always better: one End for each deadline, and so one
  for each sequence unless max_span is set. A later transaction with the same element is found again
  from the bitmaps of that element's items.
- With max_gap, every End.
- With window, one Span for each position where the last element can start.

A later match never has an earlier deadline or reach. So where the ranges that follow two matches
overlap, the later match takes the overlap, and each position is looked at once.
"""

cimport cython
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport calloc, free, realloc

from gspx.counting._bits cimport STRIDE, below, bits_from, first_in_all, lowest_bit, set_bit
from gspx.counting._index cimport Occurrences
from gspx.counting._sequences cimport Pulse, Sequences, beat

import numpy as np


@cython.final
cdef class Projector:
    """One thread's stack of matches, along the prefixes of one pattern of a trie."""

    def __init__(self, Sequences data, Occurrences occurrences, const int32_t[::1] ranks, check):
        self.data, self.occurrences, self.ranks = data, occurrences, ranks
        self.pulse = Pulse(check)
        self.match_size = sizeof(Span) if data.windowed else sizeof(End)
        self.marks = np.zeros(data.n_sequences, np.int64)
        self.mark_end = 1

    def __dealloc__(self):
        for size in range(self.n_frames):
            free(self.frames[size].buffer)
            free(self.frames[size].bitmap)
        free(self.frames)
        free(self.element)

    cdef int bind(self, trie) except -1:
        cdef Py_ssize_t size, needed = trie.depth + 1
        self.prefixes, self.steps = trie.prefix, trie.step
        if needed > self.n_frames:
            self.frames = <Frame*>allocated(realloc(self.frames, needed * sizeof(Frame)))
            self.element = <const uint8_t**>allocated(realloc(self.element, needed * sizeof(uint8_t*)))
            for size in range(self.n_frames, needed):
                self.frames[size] = Frame(-1, -1, Matches(NULL, 0), NULL, 0, NULL, -1)
            self.n_frames = needed
        for size in range(self.n_frames):
            self.frames[size].node = -1
        self.marked = -1
        return 0

    cdef void provide(self, Py_ssize_t node, Py_ssize_t size, Matches matches) noexcept nogil:
        """Use matches that were carried from the level before."""
        self.frames[size].node = node
        self.frames[size].matches = matches

    cdef Matches* matches_of(self, Py_ssize_t node, Py_ssize_t size) except NULL nogil:
        """Project from the longest prefix that is on the stack."""
        cdef Py_ssize_t known = size
        while known > 0 and self.frames[known].node != node:
            self.frames[known].wanted = node
            node = self.prefixes[node]
            known -= 1
        while known < size:
            known += 1
            project(self, known)
        return &self.frames[size].matches

    cdef int load_element(self, Py_ssize_t node) except -1 nogil:
        cdef Py_ssize_t index, other = node
        self.element_size = 1
        while self.steps[other] & 1:
            other = self.prefixes[other]
            self.element_size += 1
        for index in range(self.element_size - 1, -1, -1):
            self.element[index] = bitmap_of(self, self.ranks[self.steps[node] >> 1], index)
            node = self.prefixes[node]
        return 0


cdef void* allocated(void* memory) except NULL nogil:
    if memory == NULL:
        with gil:
            raise MemoryError()
    return memory


cdef inline char* reserve(Projector self, Frame* frame, Py_ssize_t count) except NULL nogil:
    # One more, as matches are written first and kept by moving on.
    if count + 1 > frame.capacity:
        frame.buffer = <char*>allocated(realloc(frame.buffer, (count + 1) * self.match_size))
        frame.capacity = count + 1
    return frame.buffer


cdef const uint8_t* bitmap_of(Projector self, Py_ssize_t item, Py_ssize_t scratch) except NULL nogil:
    cdef Frame* frame = &self.frames[scratch]
    cdef Py_ssize_t event
    if item < self.occurrences.n_bitmaps:
        return &self.occurrences.bitmaps[item, 0]
    if frame.bitmap_item == item:
        return frame.bitmap
    if frame.bitmap == NULL:
        frame.bitmap = <uint8_t*>allocated(calloc(self.occurrences.bitmap_size, 1))
    else:
        for event in range(
            self.occurrences.offsets[frame.bitmap_item], self.occurrences.offsets[frame.bitmap_item + 1]
        ):
            frame.bitmap[self.occurrences.positions[event] >> 3] = 0
    for event in range(self.occurrences.offsets[item], self.occurrences.offsets[item + 1]):
        set_bit(frame.bitmap, self.occurrences.positions[event])
    frame.bitmap_item = item
    return frame.bitmap


cdef int project(Projector self, Py_ssize_t size) except -1 nogil:
    cdef Frame* frame = &self.frames[size]
    cdef Py_ssize_t node = frame.wanted, item = self.ranks[self.steps[node] >> 1]
    cdef Py_ssize_t count, events = self.occurrences.offsets[item + 1] - self.occurrences.offsets[item]
    cdef bint joins = self.steps[node] & 1
    cdef Matches source = self.frames[size - 1].matches
    cdef const uint8_t* bitmap = NULL
    cdef char* out
    frame.node = -1

    if size > 1:
        if source.size > 6 * events:
            if self.data.windowed:
                source.size = narrow(self, <Span*>source.data, source.size, self.prefixes[node], item)
            else:
                source.size = narrow(self, <End*>source.data, source.size, self.prefixes[node], item)
            source.data = self.frames[0].buffer
        if joins and not self.data.windowed and not self.data.gapped:
            self.load_element(node)
        else:
            bitmap = bitmap_of(self, item, 0)

    out = reserve(self, frame, self.data.n_positions if self.data.windowed else events)
    if self.data.windowed:
        if size == 1:
            count = first_spans(self, item, <Span*>out)
        elif joins:
            count = widen_spans(<Span*>source.data, source.size, bitmap, <Span*>out)
        else:
            count = next_spans(self.data, <Span*>source.data, source.size, bitmap, <Span*>out)
    elif size == 1:
        count = first_ends(self, item, <End*>out)
    elif self.data.gapped:
        if joins:
            count = holding_ends(<End*>source.data, source.size, bitmap, <End*>out)
        else:
            count = next_ends(self.data, <End*>source.data, source.size, bitmap, <End*>out)
    elif joins:
        count = earliest_joins(self, <End*>source.data, source.size, <End*>out)
    else:
        count = earliest_ends(self.data, <End*>source.data, source.size, bitmap, <End*>out)
    frame.node, frame.matches = node, Matches(out, count)
    return beat(self.pulse, source.size + count + min(events, 1000) + 16)


cdef Py_ssize_t narrow(
    Projector self, const Match* source, Py_ssize_t size, Py_ssize_t node, Py_ssize_t item
) except -1 nogil:
    """Copy to frame 0 the matches in sequences that hold `item`, going by that rare item's positions."""
    cdef Match* out = <Match*>reserve(self, &self.frames[0], size)
    cdef Py_ssize_t i, event, sequence, stop, previous = -1, count = 0
    if self.marked != node:
        self.marked, self.mark_base = node, self.mark_end
        self.mark_end += size
        for i in range(size - 1, -1, -1):
            self.marks[self.data.owner[source[i].last]] = self.mark_base + i
    for event in range(self.occurrences.offsets[item], self.occurrences.offsets[item + 1]):
        sequence = self.data.owner[self.occurrences.positions[event]]
        i = self.marks[sequence] - self.mark_base
        if i >= 0 and sequence != previous:
            previous, stop = sequence, self.data.starts[sequence + 1]
            while i < size and source[i].last < stop:
                out[count] = source[i]
                count += 1
                i += 1
    return count


cdef inline Py_ssize_t next_start(
    Sequences data, const Match* source, Py_ssize_t size, Py_ssize_t i
) except -1 nogil:
    """Where the range that follows match i + 1 starts."""
    return data.after[source[i + 1].last] if i + 1 < size else INT32_MAX


cdef Py_ssize_t first_ends(Projector self, Py_ssize_t item, End* out) except -1 nogil:
    cdef Py_ssize_t event, position, deadline, previous = -1, count = 0
    for event in range(self.occurrences.offsets[item], self.occurrences.offsets[item + 1]):
        position = self.occurrences.positions[event]
        deadline = self.data.span[position]
        out[count] = End(position, deadline)
        count += self.data.gapped | (deadline != previous)
        previous = deadline
    return count


cdef Py_ssize_t earliest_ends(
    Sequences data, const End* source, Py_ssize_t size, const uint8_t* bitmap, End* out
) except -1 nogil:
    cdef Py_ssize_t i, lo, hi, found, count = 0
    cdef bint delayed = data.delayed, spanned = data.spanned
    for i in range(size):
        lo = data.after[source[i].last] if delayed else source[i].last + 1
        hi = source[i].deadline
        if spanned:
            hi = min(hi, next_start(data, source, size, i))
        found = first_in_all(&bitmap, 1, lo, hi)
        out[count] = End(found, source[i].deadline)
        count += found < hi
    return count


cdef Py_ssize_t earliest_joins(Projector self, const End* source, Py_ssize_t size, End* out) except -1 nogil:
    cdef Py_ssize_t i, hi, found, count = 0
    for i in range(size):
        hi = min(source[i].deadline, source[i + 1].last if i + 1 < size else INT32_MAX)
        found = first_in_all(self.element, self.element_size, source[i].last, hi)
        out[count] = End(found, source[i].deadline)
        count += found < hi
    return count


cdef Py_ssize_t next_ends(
    Sequences data, const End* source, Py_ssize_t size, const uint8_t* bitmap, End* out
) except -1 nogil:
    cdef Py_ssize_t i, lo, hi, count = 0
    cdef int32_t deadline
    cdef uint64_t bits
    for i in range(size):
        lo, deadline = data.after[source[i].last], source[i].deadline
        hi = min(min(deadline, data.reach[source[i].last]), next_start(data, source, size, i))
        while True:
            bits = bits_from(bitmap, lo) & below(hi - lo)
            # Most ranges hold the item once or not at all, which takes no branch this way.
            out[count] = End(lo + lowest_bit(bits | <uint64_t>1 << STRIDE), deadline)
            count += bits != 0
            bits &= bits - 1
            while bits:
                out[count] = End(lo + lowest_bit(bits), deadline)
                count += 1
                bits &= bits - 1
            lo += STRIDE
            if lo >= hi:
                break
    return count


cdef Py_ssize_t holding_ends(const End* source, Py_ssize_t size, const uint8_t* bitmap, End* out) noexcept nogil:
    cdef Py_ssize_t i, count = 0
    for i in range(size):
        out[count] = source[i]
        count += bits_from(bitmap, source[i].last) & 1
    return count


cdef Py_ssize_t first_spans(Projector self, Py_ssize_t item, Span* out) except -1 nogil:
    cdef Py_ssize_t event, last, first, position, lo = 0, count = 0
    for event in range(self.occurrences.offsets[item], self.occurrences.offsets[item + 1]):
        last = first = self.occurrences.positions[event]
        while first > lo and self.data.window_end[first - 1] > last:
            first -= 1
        for position in range(first, last + 1):
            out[count] = Span(last, self.data.span[position], position, self.data.window_end[position])
            count += 1
        lo = last + 1
    return count


cdef Py_ssize_t next_spans(
    Sequences data, const Span* source, Py_ssize_t size, const uint8_t* bitmap, Span* out
) except -1 nogil:
    cdef Py_ssize_t i, first, reach, limit, last = -1, count = 0
    for i in range(size):
        reach = min(source[i].deadline, data.reach[source[i].first])
        for first in range(data.after[source[i].last], min(reach, next_start(data, source, size, i))):
            limit = min(reach, data.window_end[first])
            # The search before this one has shown that the item is not in first .. last.
            last = first_in_all(&bitmap, 1, max(first, last), limit)
            out[count] = Span(last, source[i].deadline, first, limit)
            count += last < limit
            last = min(last, limit)
    return count


cdef Py_ssize_t widen_spans(const Span* source, Py_ssize_t size, const uint8_t* bitmap, Span* out) noexcept nogil:
    cdef Py_ssize_t i, found = -1, count = 0
    for i in range(size):
        found = first_in_all(&bitmap, 1, max(source[i].first, found), source[i].limit)
        out[count] = source[i]
        out[count].last = max(source[i].last, found)
        count += found < source[i].limit
        found = min(found, source[i].limit)
    return count
