"""A hash table of sequences, which keeps the first of each kind and how many there are of it."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcmp, memcpy

from gspx.counting._sequences cimport Poller, poll
from gspx.counting.carrying._bits cimport prefetch

import numpy as np

cdef extern from *:
    """
    static const unsigned long long gspx_odd_numbers[4] = {
        0x9E3779B97F4A7C15ULL, 0xD6E8FEB86659FD93ULL, 0xA0761D6478BD642FULL, 0xE7037ED1A0B428DBULL
    };
    """
    const uint64_t ODD_NUMBERS "gspx_odd_numbers"[4]


cdef enum:
    WORDS = 4
    RUN = 2 * WORDS  # items that are read as one: most short sequences then take no branch on their length
    BATCH = 128      # sequences whose slots are fetched side by side
    MAX_COLUMNS = 5

cdef uint64_t[RUN + 1][WORDS] MASKS = (-np.tri(RUN + 1, RUN, -1, np.int32)).view(np.uint64).tolist()

ctypedef fused Value:
    int32_t
    int64_t


# The arrays of a `variants.Part`.
cdef struct Part:
    Py_ssize_t first_row, n_rows, n_events, n_transactions
    const int32_t* items
    const int64_t* bounds
    const int64_t* starts
    const void* columns[MAX_COLUMNS]
    int32_t[2 * RUN] tail  # its last items again, with room to read past them


cdef struct Variant:
    const int32_t* items
    int32_t size, row, weight
    uint32_t hash

VARIANT = np.dtype([("items", "P"), ("size", "i4"), ("row", "i4"), ("weight", "i4"), ("hash", "u4")], True)


cdef struct Slot:
    uint32_t hash
    int32_t number  # of its variant, from 1; 0 if it is free


@cython.final
cdef class Parts:
    """For all threads. Rows are numbered through all parts, which must have columns of the same types."""

    cdef list arrays  # which the pointers need alive
    cdef Part* parts
    cdef Py_ssize_t count, n_columns
    cdef bint is_wide  # whether the columns have 64 bits

    def __init__(self, list parts):
        cdef const int32_t[::1] items
        cdef const int64_t[::1] bounds, starts
        cdef const unsigned char[::1] column
        cdef Py_ssize_t back, first_row = 0
        cdef Part* part
        self.arrays, self.count, self.n_columns = parts, len(parts), len(parts[0].columns)
        self.is_wide = any([values.itemsize == 8 for values in parts[0].columns])
        self.parts = <Part*>calloc(self.count, sizeof(Part))
        if self.parts == NULL:
            raise MemoryError()
        for number, (items, bounds, starts, columns) in enumerate(parts):
            part = &self.parts[<Py_ssize_t>number]
            part.first_row, part.n_rows, part.n_events = first_row, bounds.shape[0] - 1, items.shape[0]
            part.items = &items[0] if part.n_events else NULL
            part.bounds, part.starts = &bounds[0], &starts[0]
            part.n_transactions = min(map(len, columns), default=0)
            for place in range(self.n_columns if part.n_transactions else 0):
                column = columns[place].view(np.uint8)
                part.columns[place] = &column[0]
            for back in range(1, min(part.n_events, RUN) + 1):
                part.tail[RUN - back] = items[part.n_events - back]
            first_row += part.n_rows

    def __dealloc__(self):
        free(self.parts)


@cython.final
cdef class Variants:
    """One thread's table, for at `most` so many variants. It grows past the `likely` number.

    Each `add` method says whether there was room.
    """

    cdef Parts parts
    cdef Poller poller
    cdef object array
    cdef Variant* variants
    cdef Slot[::1] slots
    cdef Py_ssize_t count, most

    def __init__(self, Parts parts, Py_ssize_t most, Py_ssize_t likely, check):
        self.parts, self.poller, self.array = parts, Poller(check), np.empty(most + BATCH + 1, VARIANT)
        self.most = most
        cdef unsigned char[::1] memory = self.array.view(np.uint8)
        self.variants = <Variant*>&memory[0]
        make_slots(self, likely)

    def found(self):
        """The first row of each variant, with its weight and its number of events."""
        found = self.array[:self.count]
        return found["row"].astype(np.int64), found["weight"].copy(), found["size"].copy()

    def items_of(self, const int64_t[::1] numbers, Py_ssize_t n_events):
        """Of these variants, end to end. They have so many in all."""
        found = np.empty(n_events + RUN, np.int32)
        cdef int32_t[::1] items = found
        cdef const Variant* variant
        cdef Py_ssize_t i, count = 0
        with nogil:
            for i in range(numbers.shape[0]):
                variant = self.variants + numbers[i]
                memcpy(&items[count], variant.items, RUN * sizeof(int32_t))
                if variant.size > RUN:
                    memcpy(&items[count], variant.items, variant.size * sizeof(int32_t))
                count += variant.size
                poll(self.poller, variant.size + 8)
        return found[:n_events]

    def add_part(self, Py_ssize_t number, const int32_t[::1] weights, uint64_t gap=1):
        """All its rows, or a sample with this mean `gap`. `weights` is None, or has one for every row."""
        cdef const Part* part = &self.parts.parts[number]
        cdef Variant[BATCH] batch
        cdef Py_ssize_t count, n_events, row = skip_at(part.first_row, gap)
        with nogil:
            while row < part.n_rows and self.count <= self.most:
                count = n_events = 0
                while count < BATCH and row < part.n_rows:
                    describe(self.parts, part, row, batch + count)
                    batch[count].weight = 1 if weights is None else weights[part.first_row + row]
                    n_events, count = n_events + batch[count].size, count + 1
                    row += 1 + skip_at(part.first_row + row + 1, gap)
                enter(self, batch, count)
                poll(self.poller, n_events)
        return self.count <= self.most

    def add_variants(self, Variants later):
        cdef Py_ssize_t start = 0
        with nogil:
            while start < later.count and self.count <= self.most:
                enter(self, later.variants + start, min(later.count - start, BATCH))
                start += BATCH
        return self.count <= self.most


cdef inline Py_ssize_t skip_at(uint64_t row, uint64_t gap) noexcept nogil:
    """As if at random, or copies of a whole log would all be met, or all be missed."""
    return 0 if gap == 1 else mixed(mixed(mixed(row + 1))) % (2 * gap - 1)


cdef int make_slots(Variants self, Py_ssize_t n_variants) except -1:
    cdef Py_ssize_t i, count = min(3 * (min(n_variants, self.most) + BATCH), 1LL << 32)
    cdef Slot* slots
    self.slots = None  # the variants have all that was in them
    self.slots = np.zeros(count, [("hash", np.uint32), ("number", np.int32)])
    with nogil:
        slots = &self.slots[0]
        for i in range(self.count):
            prefetch(slots + (self.variants[min(i + 16, self.count - 1)].hash * <uint64_t>count >> 32))
            number_for(slots, count, self.variants[i].hash, i + 1)
            poll(self.poller, 8)
    return 0


cdef inline int32_t number_for(Slot* slots, Py_ssize_t n_slots, uint32_t hash, int32_t new) noexcept nogil:
    """That of the variant with this hash, which is `new` if there was none."""
    cdef Py_ssize_t place = hash * <uint64_t>n_slots >> 32
    while <uint64_t>slots[place].number * (slots[place].hash ^ hash):  # another's; one branch for both tests
        place = place + 1 if place + 1 < n_slots else 0
    if not slots[place].number:
        slots[place] = Slot(hash, new)
    return slots[place].number


cdef inline int enter(Variants self, const Variant* batch, Py_ssize_t size) except -1 nogil:
    """A sequence that only shares its hash with an earlier one stays alone."""
    if 2 * (self.count + size) > self.slots.shape[0]:
        with gil:
            make_slots(self, 3 * self.count)
    cdef Py_ssize_t i, number, count = self.count, n_slots = self.slots.shape[0], n_known = 0
    cdef Slot* slots = &self.slots[0]
    cdef Variant* variants = self.variants
    cdef int32_t[BATCH + 1] known, numbers
    for i in range(size):
        prefetch(slots + (batch[i].hash * <uint64_t>n_slots >> 32))
    for i in range(size):
        number = number_for(slots, n_slots, batch[i].hash, count + 1) - 1
        variants[count], known[n_known], numbers[n_known] = batch[i], i, number
        prefetch(variants + number)
        n_known, count = n_known + (number < count), count + (number == count)
    for i in range(n_known):
        prefetch(variants[numbers[i]].items)
    for i in range(n_known):
        if are_equal(self.parts, variants + numbers[i], batch + known[i]):
            variants[numbers[i]].weight += batch[known[i]].weight
        else:
            variants[count] = batch[known[i]]
            count += 1
    self.count = count
    return poll(self.poller, 32 * size)


cdef inline int describe(Parts parts, const Part* part, Py_ssize_t row, Variant* out) except -1 nogil:
    cdef Py_ssize_t i, place, lo = part.bounds[row], hi = part.bounds[row + 1], size = hi - lo
    check_range(lo, hi, part.n_events)
    out.items = part.items + lo if lo + RUN <= part.n_events else &part.tail[lo + RUN - part.n_events]
    cdef uint64_t state = size + run_hash(out.items, min(size, RUN))
    for i in range(1, (size + RUN - 1) // RUN):
        state = mixed(state) + run_hash(out.items + min(i * RUN, size - RUN), RUN)
    for place in range(parts.n_columns):
        lo, hi = part.starts[row], part.starts[row + 1]
        check_range(lo, hi, part.n_transactions)
        if parts.is_wide:
            state = mixed(state) + column_hash(<const int64_t*>part.columns[place] + lo, hi - lo)
        else:
            state = mixed(state) + column_hash(<const int32_t*>part.columns[place] + lo, hi - lo)
    out.size, out.row, out.hash = size, part.first_row + row, mixed(state) >> 32
    return 0


cdef inline int check_range(uint64_t lo, uint64_t hi, uint64_t most) except -1 nogil:
    """A Database may share its arrays with the caller."""
    if lo > hi or hi > most:
        with gil:
            raise IndexError("the offsets are out of bounds")
    return 0


cdef inline uint64_t mixed(uint64_t state) noexcept nogil:
    return (state ^ state >> 32) * ODD_NUMBERS[0]


cdef inline uint64_t word_of(const int32_t* items, Py_ssize_t size, Py_ssize_t word) noexcept nogil:
    """Two of the first `size` items."""
    cdef uint64_t both
    memcpy(&both, items + 2 * word, 8)
    return both & MASKS[size][word]


cdef inline uint64_t run_hash(const int32_t* items, Py_ssize_t size) noexcept nogil:
    cdef uint64_t total = 0
    cdef Py_ssize_t word
    for word in range(WORDS):
        total += word_of(items, size, word) * ODD_NUMBERS[word]
    return total


cdef inline uint64_t column_hash(const Value* values, Py_ssize_t size) noexcept nogil:
    """Sums, and sums of sums, which depend on the order."""
    cdef uint64_t first = 0, second = 0, third = 0
    cdef Py_ssize_t i
    for i in range(size):
        first += <uint64_t>values[i] - <uint64_t>values[0]
        second += first
        third += second
    return size + mixed(first + mixed(second + mixed(third)))


cdef inline bint are_equal(Parts parts, const Variant* one, const Variant* other) except -1 nogil:
    cdef uint64_t differences = one.size ^ other.size
    cdef Py_ssize_t word, size = min(one.size, RUN)
    for word in range(WORDS):
        differences |= word_of(one.items, size, word) ^ word_of(other.items, size, word)
    if differences or (one.size > RUN and memcmp(one.items, other.items, one.size * sizeof(int32_t))):
        return False
    return not parts.n_columns or have_equal_columns(parts, one.row, other.row)


cdef bint have_equal_columns(Parts parts, Py_ssize_t row, Py_ssize_t other_row) except -1 nogil:
    cdef const Part* ours = part_of(parts, row)
    cdef const Part* theirs = part_of(parts, other_row)
    cdef const int64_t* starts = ours.starts + row - ours.first_row
    cdef const int64_t* others = theirs.starts + other_row - theirs.first_row
    cdef Py_ssize_t place, lo = starts[0], start = others[0], size = starts[1] - lo
    cdef const void* one
    cdef const void* other
    cdef bint is_equal = size == others[1] - start
    for place in range(parts.n_columns):
        one, other = ours.columns[place], theirs.columns[place]
        if is_equal and parts.is_wide:
            is_equal = rise_alike(<const int64_t*>one + lo, <const int64_t*>other + start, size)
        elif is_equal:
            is_equal = rise_alike(<const int32_t*>one + lo, <const int32_t*>other + start, size)
    return is_equal


cdef inline bint rise_alike(const Value* ours, const Value* theirs, Py_ssize_t size) noexcept nogil:
    cdef uint64_t differences = 0
    cdef Py_ssize_t i
    for i in range(size):
        differences |= (<uint64_t>ours[i] - <uint64_t>ours[0]) ^ (<uint64_t>theirs[i] - <uint64_t>theirs[0])
    return differences == 0


cdef inline const Part* part_of(Parts parts, Py_ssize_t row) noexcept nogil:
    cdef Py_ssize_t middle, part = 0, beyond = parts.count
    while beyond - part > 1:
        middle = (part + beyond) >> 1
        part, beyond = (middle, beyond) if parts.parts[middle].first_row <= row else (part, middle)
    return parts.parts + part
