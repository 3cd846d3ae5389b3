"""From the matches of a pattern to those of the pattern with one item more."""

cimport cython
from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.stdlib cimport calloc, free, realloc
from libc.string cimport memcpy, memset

from gspx.counting._steps cimport is_join, item_of
from gspx.counting.carrying cimport _matches as loops
from gspx.counting.carrying cimport _windows as windows
from gspx.counting.carrying._bits cimport Leap, prefetch
from gspx.counting.carrying._delivery cimport DELIVERY_COST, bucket_bytes, deliver
from gspx.counting.carrying._index cimport MAX_WORDS, ItemIndex, ItemSets, bit_of
from gspx.counting.carrying._loops cimport SLACK
from gspx.counting.carrying._matches cimport End, Reach, Span
from gspx.counting._sequences cimport Poller, Sequences, poll

import numpy as np

from gspx.counting.carrying import _loops

cdef enum:
    LEAST_SIBLINGS = 5  # for sifting to pay
    LEAST_MATCHES = 32
    NEXT_PLACES = 48


@cython.final
cdef class Projector:
    """One thread's stack of matches: those of a pattern, and of each of its prefixes.

    To move to another pattern, set `steps[size]` and call `project(size)`, for each size from the first that
    differs. With a `room` in bytes, only the last two frames are sure to stay known.
    """

    def __init__(self, Sequences data, ItemIndex index, ItemSets sets, room, check):
        self.data, self.index, self.sets, self.poller = data, index, sets, Poller(check)
        self.can_sift = sets is not None and sets.has_follow and sets.n_words > 0 and not data.gapped
        self.loops = _loops.fastest()
        self.match_size = sizeof(Span) if data.windowed else sizeof(End)
        self.room = PY_SSIZE_T_MAX if room is None else room
        self.bitmaps = <const uint8_t**>allocated(calloc(data.n_items + 1, sizeof(uint8_t*)))
        self.leaps = <const Leap**>allocated(calloc(data.n_items + 1, sizeof(Leap*)))

    def __dealloc__(self):
        for size in range(self.n_frames):
            clear(&self.frames[size])
        free(self.frames)
        free(self.steps)
        free(self.element)
        free(self.bitmaps)
        free(self.leaps)
        free(self.sifted.data)

    def keep_only_useful(self, bint thins, const uint8_t[::1] shared_bits):
        """For a caller that only counts extensions: a match at the end of its sequence has none.

        It takes what `window_shortcuts` gives.
        """
        data = self.data
        self.margin = not (data.baskets or data.delayed or data.gapped or data.spanned)
        self.thins, self.shared_bits = thins, shared_bits
        self.shared = NULL if shared_bits is None else &shared_bits[0]

    cdef int allow_size(self, Py_ssize_t size) except -1 nogil:
        """Make room for patterns of this size. Pointers to frames and steps go stale."""
        cdef Py_ssize_t needed = 2 * size + 2
        if size >= self.n_frames:
            self.frames = <Frame*>allocated(realloc(self.frames, needed * sizeof(Frame)))
            self.steps = <int32_t*>allocated(realloc(self.steps, needed * sizeof(int32_t)))
            self.element = <const uint8_t**>allocated(realloc(self.element, needed * sizeof(uint8_t*)))
            memset(self.frames + self.n_frames, 0, (needed - self.n_frames) * sizeof(Frame))
            self.n_frames = needed
        return 0

    cdef int project(self, Py_ssize_t size, Py_ssize_t siblings) except -1 nogil:
        """Take the matches one step further. With this one, `siblings` steps of its kind will extend them."""
        cdef Frame* frame = &self.frames[size]
        cdef Frame* shorter = frame - 1
        cdef Py_ssize_t count, item = item_of(self.steps[size])
        cdef Py_ssize_t lo = self.index.offsets[item], events = self.index.offsets[item + 1] - lo
        cdef Extensions* extensions = &shorter.extensions[is_join(self.steps[size])]
        cdef Bucket* bucket
        cdef char* out
        frame.is_known = False
        if self.nbytes > self.room:
            trim(self, size)
        if self.is_undecided(size):
            decide(self, size, siblings)

        if size > 1 and extensions.method == DELIVER:
            bucket = &extensions.buckets[item]
            count = bucket.stop - bucket.start
            out = reserve(self, &frame.buffer, count, self.match_size)
            memcpy(out, extensions.matches.data + bucket.start * self.match_size, count * self.match_size)
        else:
            count = self.data.n_positions if self.data.windowed else events
            if size > 1 and not (self.data.windowed or self.data.gapped):
                count = min(count, shorter.matches.size)
            out = reserve(self, &frame.buffer, count, self.match_size)
            if size > 1:
                count = probe(self, size, out)
            elif self.data.windowed:
                count = loops.first_spans(self.data, &self.index.positions[lo], events, <Span*>out)
                if self.shared != NULL:
                    count = windows.shared_spans(<Span*>out, count, self.shared)
                count = windows.widest_spans(<Span*>out, count) if self.thins else count
            else:
                fetch_places(self, lo + events)
                count = loops.first_ends(self.data, &self.index.positions[lo], events, self.margin, <End*>out)
        self.provide(size, Matches(out, count))
        return poll(self.poller, count + min(events, 1000) + 16)

    cdef void provide(self, Py_ssize_t size, Matches matches) noexcept nogil:
        cdef Frame* frame = &self.frames[size]
        frame.is_known, frame.matches, frame.openings.size = True, matches, -1
        frame.words_known = 0
        frame.extensions[0].method = frame.extensions[1].method = UNDECIDED

    cdef bint is_undecided(self, Py_ssize_t size) noexcept nogil:
        """Whether `project` would read its `siblings`."""
        return size > 1 and self.frames[size - 1].extensions[is_join(self.steps[size])].method == UNDECIDED

    cdef int load_element(self, Py_ssize_t size) except -1 nogil:
        """Put the element that ends at this size into `element`."""
        cdef Py_ssize_t index, start = size
        while is_join(self.steps[start]):
            start -= 1
        self.element_size = size - start + 1
        for index in range(self.element_size):
            self.element[index] = self.bitmap_at(start + index)
        return 0

    cdef const uint8_t* shared_bitmap(self, Py_ssize_t item) noexcept nogil:
        """NULL for an item that has none."""
        if self.bitmaps[item] == NULL and self.index.has_bitmap[item]:
            self.bitmaps[item] = self.index.bitmap(item)
        return self.bitmaps[item]

    cdef const uint8_t* bitmap_at(self, Py_ssize_t size) except NULL nogil:
        """The bitmap of the item of one step."""
        cdef Frame* frame = &self.frames[size]
        cdef Py_ssize_t event, old, item = item_of(self.steps[size])
        if self.shared_bitmap(item) != NULL:
            return self.bitmaps[item]
        if frame.bitmap != NULL and frame.bitmap_item == item:
            return frame.bitmap
        if frame.bitmap == NULL:
            frame.bitmap = <uint8_t*>allocated(calloc(self.index.bitmap_size, 1))
            self.nbytes += self.index.bitmap_size
        else:
            old = frame.bitmap_item
            for event in range(self.index.offsets[old], self.index.offsets[old + 1]):
                frame.bitmap[self.index.positions[event] >> 3] = 0
        self.index.mark(item, frame.bitmap)
        frame.bitmap_item = item
        return frame.bitmap


def window_shortcuts(Sequences data):
    """A projector's `thins`, and its `shared` bitmap or None."""
    if not data.windowed or data.gapped or data.spanned:
        return False, None
    ends, offsets = np.asarray(data.window_end), np.asarray(data.offsets)
    thins = np.count_nonzero(np.diff(ends) == 0) > len(ends) // 8
    is_shared = offsets.take(ends) - offsets[:len(ends)] > 1
    if np.count_nonzero(is_shared) >= len(ends) // 2:
        return thins, None
    return thins, np.packbits(np.append(is_shared, np.zeros(128, bool)), bitorder="little")


def least_room(Sequences data, ItemIndex index):
    """The bytes of the two frames that a projector cannot do without."""
    cdef Py_ssize_t item, longest = 0
    if data.windowed:
        return 3 * sizeof(Span) * data.n_positions
    for item in range(data.n_items):
        longest = max(longest, index.offsets[item + 1] - index.offsets[item])
    return (2 * sizeof(End) + data.gapped * sizeof(Reach)) * longest + 2 * index.bitmap_size


cdef void clear(Frame* frame) noexcept nogil:
    cdef Py_ssize_t word
    free(frame.buffer.data)
    free(frame.opening_buffer.data)
    free(frame.bitmap)
    for word in range(MAX_WORDS):
        free(frame.rows[word].data)
    for joins in range(2):
        free(frame.extensions[joins].matches.data)
        free(frame.extensions[joins].buckets)
        free(frame.extensions[joins].filled)
    memset(frame, 0, sizeof(Frame))


cdef void trim(Projector self, Py_ssize_t size) noexcept nogil:
    """Give up all frames but this one and its prefix's."""
    cdef Py_ssize_t other, word
    cdef Frame* frame
    self.nbytes = self.sifted.capacity
    for other in range(self.n_frames):
        frame = &self.frames[other]
        if other != size and other != size - 1:
            clear(frame)
            continue
        self.nbytes += frame.buffer.capacity + frame.opening_buffer.capacity
        self.nbytes += (frame.bitmap != NULL) * self.index.bitmap_size
        for word in range(MAX_WORDS):
            self.nbytes += frame.rows[word].capacity
        for joins in range(2):
            self.nbytes += frame.extensions[joins].matches.capacity
            self.nbytes += (frame.extensions[joins].buckets != NULL) * bucket_bytes(self)
    self.room = max(self.room, self.nbytes)  # or it would trim at every step


cdef void* allocated(void* memory) except NULL nogil:
    if memory == NULL:
        with gil:
            raise MemoryError()
    return memory


cdef char* reserve(
    Projector self, Buffer* buffer, Py_ssize_t count, Py_ssize_t size
) except NULL nogil:
    if (count + SLACK) * size > buffer.capacity:
        buffer.data = <char*>allocated(realloc(buffer.data, (count + SLACK) * size))
        self.nbytes += (count + SLACK) * size - buffer.capacity
        buffer.capacity = (count + SLACK) * size
    return buffer.data


cdef inline int fetch_places(Projector self, Py_ssize_t start) except -1 nogil:
    """Where the next item is. Among many items, each has too few places for a loop to run ahead in."""
    cdef Py_ssize_t event
    for event in range(start, min(start + NEXT_PLACES, self.data.n_events)):
        prefetch(&self.data.span[self.index.positions[event]])
        if self.sets is not None and self.sets.rare.shape[0]:
            prefetch(&self.sets.rare_offsets[self.index.positions[event]])
    return 0


cdef Py_ssize_t probe(Projector self, Py_ssize_t size, char* out) except -1 nogil:
    cdef Frame* prefix = &self.frames[size - 1]
    cdef bint joins = is_join(self.steps[size]), gapped = self.data.gapped, windowed = self.data.windowed
    cdef Py_ssize_t n_found, item = item_of(self.steps[size])
    cdef Span* found
    cdef Matches source = prefix.matches
    if prefix.extensions[joins].method == SIFT:
        sift(self, prefix, item, &source)
    elif (gapped or windowed) and not joins:
        source = openings_of(self, prefix)[0]
    cdef const End* ends = <End*>source.data
    poll(self.poller, source.size)
    if joins and not (gapped or windowed):
        self.load_element(size)
        if self.data.spanned:
            return loops.earliest_in_range(
                self.data, ends, source.size, self.element, self.element_size, True, <End*>out
            )
        return self.loops.earliest(ends, source.size, self.element, self.element_size, False, 0, <End*>out)
    if self.index.has_leaps[item]:
        if self.leaps[item] == NULL:
            self.leaps[item] = self.index.leaps(item)
        return self.loops.leap(ends, source.size, self.leaps[item], self.margin, <End*>out)
    cdef const uint8_t* bitmap = self.bitmap_at(size)
    if self.shared != NULL and not joins:
        found = <Span*>reserve(self, &self.sifted, source.size, sizeof(Span))
        n_found = self.loops.widen_spans(<Span*>source.data, source.size, bitmap, found)
        source = prefix.matches
        return windows.with_earliest(
            self.data, <Span*>source.data, source.size, bitmap, found, n_found, <Span*>out
        )
    if windowed:
        return self.loops.widen_spans(<Span*>source.data, source.size, bitmap, <Span*>out)
    if joins:
        return self.loops.holding_ends(ends, source.size, bitmap, <End*>out)
    if gapped:
        return self.loops.reached_ends(<Reach*>source.data, source.size, bitmap, <End*>out)
    if self.data.delayed or self.data.spanned:
        return loops.earliest_in_range(self.data, ends, source.size, &bitmap, 1, False, <End*>out)
    return self.loops.earliest(ends, source.size, &bitmap, 1, True, self.margin, <End*>out)


cdef int sift(Projector self, Frame* prefix, Py_ssize_t item, Matches* matches) except -1 nogil:
    """Leaves them as they are if the item has no bit."""
    cdef Py_ssize_t i, rank = self.sets.rank_of[item], word = rank >> 6, size = matches.size
    if word >= self.sets.n_words:
        return 0
    cdef const End* ends = <End*>matches.data
    cdef const uint64_t* follow = &self.sets.follow[word, 0]
    cdef uint64_t* rows = <uint64_t*>reserve(self, &prefix.rows[word], size, sizeof(uint64_t))
    if not prefix.words_known >> word & 1:
        prefix.words_known |= 1 << word
        for i in range(size):
            rows[i] = follow[ends[i].last]
    matches.data = reserve(self, &self.sifted, size, sizeof(End))
    matches.size = self.loops.sift(ends, rows, size, bit_of(rank), <End*>matches.data)
    return poll(self.poller, size)


cdef Matches* openings_of(Projector self, Frame* frame) except NULL nogil:
    cdef Matches* matches = &frame.matches
    cdef Py_ssize_t size = self.data.n_positions
    cdef Span* spans
    cdef Span* out
    if frame.openings.size < 0 and self.data.windowed:
        frame.openings.data = reserve(self, &frame.opening_buffer, size, sizeof(Span))
        spans, out = <Span*>matches.data, <Span*>frame.openings.data
        if self.shared != NULL:
            size = windows.open_shared(self.data, spans, matches.size, self.shared, out)
        else:
            size = self.loops.open_spans(self.data, spans, matches.size, out)
        frame.openings.size = windows.widest_spans(out, size) if self.thins else size
    elif frame.openings.size < 0:
        frame.openings.data = reserve(
            self, &frame.opening_buffer, matches.size + size // 32, sizeof(Reach)
        )
        frame.openings.size = self.loops.open_reaches(
            self.data, <End*>matches.data, matches.size, <Reach*>frame.openings.data
        )
    return &frame.openings


cdef int decide(Projector self, Py_ssize_t size, Py_ssize_t siblings) except -1 nogil:
    """Deliver if so many siblings are to come that probing for each would cost more."""
    cdef bint joins = is_join(self.steps[size])
    cdef Frame* prefix = &self.frames[size - 1]
    cdef Matches* source = &prefix.matches
    prefix.extensions[joins].method = PROBE
    cdef Py_ssize_t probes = source.size
    if self.can_sift and not joins and siblings >= LEAST_SIBLINGS and source.size >= LEAST_MATCHES:
        if self.nbytes + 8 * (self.sets.n_words + 1) * source.size <= self.room:
            prefix.extensions[joins].method = SIFT
            probes //= 6 if self.data.n_items <= 64 * self.sets.n_words else 2  # rare items have no bit
    if siblings < 2 * DELIVERY_COST or (self.shared != NULL and not joins):
        return 0
    if not joins and (self.data.gapped or self.data.windowed):
        probes = openings_of(self, prefix).size
    if self.data.windowed:
        source = source if joins else &prefix.openings
        return deliver(self, prefix, <Span*>source.data, source.size, joins, siblings * probes)
    return deliver(self, prefix, <End*>source.data, source.size, joins, siblings * probes)
