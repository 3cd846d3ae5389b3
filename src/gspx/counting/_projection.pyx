"""From the matches of a pattern to those of the pattern with one item more."""

cimport cython
from libc.stdint cimport int32_t, uint8_t
from libc.stdlib cimport calloc, free, realloc
from libc.string cimport memcpy

from gspx.counting cimport _matches as loops
from gspx.counting._bits cimport STRIDE, set_bit
from gspx.counting._index cimport Occurrences
from gspx.counting._matches cimport End, Reach, Span
from gspx.counting._sequences cimport Pulse, Sequences, beat

import numpy as np

ctypedef fused Entry:
    End
    Span
    Reach


@cython.final
cdef class Projector:
    """One thread's stack of matches, along the prefixes of one pattern of a trie."""

    def __init__(self, Sequences data, Occurrences occurrences, check):
        self.data, self.occurrences, self.pulse = data, occurrences, Pulse(check)
        self.match_size = sizeof(Span) if data.windowed else sizeof(End)
        self.marks = np.zeros(data.n_sequences, np.int64)
        self.mark_end = 1

    def __dealloc__(self):
        for size in range(self.n_frames):
            free(self.frames[size].buffer.data)
            free(self.frames[size].bitmap)
        free(self.frames)
        free(self.element)
        free(self.opening_buffer.data)
        free(self.narrow_buffer.data)

    cdef int bind(self, trie) except -1:
        cdef Py_ssize_t size, needed = trie.depth + 1
        self.prefixes, self.steps = trie.prefix, trie.step
        if needed > self.n_frames:
            self.frames = <Frame*>allocated(realloc(self.frames, needed * sizeof(Frame)))
            self.element = <const uint8_t**>allocated(realloc(self.element, needed * sizeof(uint8_t*)))
            for size in range(self.n_frames, needed):
                self.frames[size] = Frame(-1, -1, Matches(NULL, 0), Buffer(NULL, 0), NULL, -1)
            self.n_frames = needed
        for size in range(self.n_frames):
            self.frames[size].node = -1
        self.opened = self.marked = -1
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
            self.element[index] = bitmap_of(self, self.steps[node] >> 1, index)
            node = self.prefixes[node]
        return 0


cdef void* allocated(void* memory) except NULL nogil:
    if memory == NULL:
        with gil:
            raise MemoryError()
    return memory


cdef inline char* reserve(Buffer* buffer, Py_ssize_t count, Py_ssize_t size) except NULL nogil:
    if (count + 1) * size > buffer.capacity:
        buffer.data = <char*>allocated(realloc(buffer.data, (count + 1) * size))
        buffer.capacity = (count + 1) * size
    return buffer.data


cdef const uint8_t* bitmap_of(Projector self, Py_ssize_t item, Py_ssize_t scratch) except NULL nogil:
    cdef Frame* frame = &self.frames[scratch]
    cdef Py_ssize_t event
    if self.occurrences.bitmap_of[item] >= 0:
        return &self.occurrences.bitmaps[self.occurrences.bitmap_of[item], 0]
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
    cdef Py_ssize_t node = frame.wanted, item = self.steps[node] >> 1
    cdef Py_ssize_t count, name, events = self.occurrences.offsets[item + 1] - self.occurrences.offsets[item]
    cdef const int32_t* positions = &self.occurrences.positions[self.occurrences.offsets[item]]
    cdef bint joins = self.steps[node] & 1, windowed = self.data.windowed, gapped = self.data.gapped
    cdef Matches source = self.frames[size - 1].matches
    cdef End* ends
    cdef Span* spans
    frame.node = -1

    if size > 1 and not joins and (windowed or gapped):
        open_after(self, self.prefixes[node], source)
        source = self.openings
    if size > 1 and source.size > 3 * events:
        name = 2 * self.prefixes[node] + joins
        if windowed:
            source.size = narrow(self, <Span*>source.data, source.size, name, positions, events)
        elif gapped and not joins:
            source.size = narrow(self, <Reach*>source.data, source.size, name, positions, events)
        else:
            source.size = narrow(self, <End*>source.data, source.size, name, positions, events)
        source.data = self.narrow_buffer.data

    if windowed:
        count = source.size if size > 1 else self.data.n_positions
        spans = <Span*>reserve(&frame.buffer, count, sizeof(Span))
        if size == 1:
            count = loops.first_spans(self.data, positions, events, spans)
        else:
            count = loops.widen_spans(<Span*>source.data, source.size, bitmap_of(self, item, 0), spans)
    else:
        ends = <End*>reserve(&frame.buffer, events, sizeof(End))
        if size == 1:
            count = loops.first_ends(self.data, positions, events, ends)
        else:
            count = extend_ends(self, node, source, ends)
    frame.node, frame.matches = node, Matches(frame.buffer.data, count)
    return beat(self.pulse, source.size + count + min(events, 1000) + 16)


cdef Py_ssize_t extend_ends(Projector self, Py_ssize_t node, Matches source, End* out) except -1 nogil:
    cdef const End* ends = <End*>source.data
    cdef bint joins = self.steps[node] & 1
    if joins and not self.data.gapped:
        self.load_element(node)
        return loops.earliest_joins(ends, source.size, self.element, self.element_size, out)
    cdef const uint8_t* bitmap = bitmap_of(self, self.steps[node] >> 1, 0)
    if joins:
        return loops.holding_ends(ends, source.size, bitmap, out)
    if self.data.gapped:
        return loops.reached_ends(<Reach*>source.data, source.size, bitmap, out)
    if self.data.delayed or self.data.spanned:
        return loops.earliest_ends(self.data, ends, source.size, bitmap, out, False)
    return loops.earliest_ends(self.data, ends, source.size, bitmap, out, True)


cdef int open_after(Projector self, Py_ssize_t node, Matches matches) except -1 nogil:
    cdef Py_ssize_t count
    cdef char* out
    if self.opened == node:
        return 0
    if self.data.windowed:
        out = reserve(&self.opening_buffer, self.data.n_positions, sizeof(Span))
        count = loops.open_spans(self.data, <Span*>matches.data, matches.size, <Span*>out)
    else:
        out = reserve(&self.opening_buffer, matches.size + self.data.n_positions // STRIDE, sizeof(Reach))
        count = loops.open_reaches(self.data, <End*>matches.data, matches.size, <Reach*>out)
    self.opened, self.openings = node, Matches(out, count)
    return 0


cdef Py_ssize_t narrow(
    Projector self, const Entry* source, Py_ssize_t size, Py_ssize_t name,
    const int32_t* positions, Py_ssize_t events,
) except -1 nogil:
    """Keep the entries of the list `name` whose sequences hold a rare item, going by its `positions`."""
    cdef Entry* out = <Entry*>reserve(&self.narrow_buffer, size, sizeof(Entry))
    cdef Py_ssize_t i, event, sequence, stop, previous = -1, count = 0
    cdef bint kept, several = self.data.windowed or self.data.gapped or self.data.spanned
    if self.marked != name:
        self.marked, self.mark_base = name, self.mark_end
        self.mark_end += size
        for i in range(size - 1, -1, -1):
            self.marks[self.data.owner[source[i].last]] = self.mark_base + i
    for event in range(events):
        sequence = self.data.owner[positions[event]]
        i = self.marks[sequence] - self.mark_base
        kept = (i >= 0) & (sequence != previous)
        previous = sequence
        if not several:
            memcpy(&out[count], &source[i & -<Py_ssize_t>kept], sizeof(Entry))
            count += kept
        elif kept:
            stop = self.data.starts[sequence + 1]
            while i < size and source[i].last < stop:
                memcpy(&out[count], &source[i], sizeof(Entry))
                count += 1
                i += 1
    return count
