"""The hottest loops in AVX-512, eight matches at a time. Only `_loops.fastest` may import this."""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

from gspx.counting._sequences cimport Sequences
from gspx.counting.carrying cimport _intrinsics as v
from gspx.counting.carrying cimport _matches
from gspx.counting.carrying._bits cimport STRIDE, Leap
from gspx.counting.carrying._intrinsics cimport Vector
from gspx.counting.carrying._loops cimport FEW, FewItems, Loops
from gspx.counting.carrying._matches cimport End, Opening, Reach, Span, opening_of

cdef enum:
    CHUNK = 256

cdef uint8_t[64] PLACES = list(range(64))


@cython.final
cdef class VectorLoops(Loops):
    """A lane holds two fields of a match: `last` below `deadline`, or `first` below `limit`."""

    def __init__(self):
        self.few = FEW

    cdef Py_ssize_t earliest(
        self, const End* source, Py_ssize_t size, const uint8_t** bitmaps, Py_ssize_t count, bint skip,
        Py_ssize_t margin, End* out,
    ) noexcept nogil:
        cdef End* kept = out
        cdef Vector ends, deadlines, found, bits, skips
        cdef uint8_t used, searching, holds
        cdef Py_ssize_t i
        for i in range(0, size, 8):
            used = first_lanes(size - i)
            ends = v.load_where(used, source + i)
            found, deadlines, searching = lower(ends), upper(ends), used
            bits = v.shift_each_right(bits_at(bitmaps, count, &source[i].last, 2, found, used), v.each(skip))
            found = v.add(found, v.each(skip))
            while True:
                skips = skips_in(bits)
                found = v.add_where(found, searching, found, skips)
                holds = v.less_where(used, found, deadlines)
                searching = v.equal_where(searching & holds, skips, v.each(STRIDE))
                if not searching:
                    break
                bits = bits_at(bitmaps, count, NULL, 0, found, searching)
            holds = v.less_where(used, v.add(found, v.each(margin)), deadlines)
            kept = store_ends(kept, holds, paired(found, deadlines))
        return kept - out

    cdef Py_ssize_t leap(
        self, const End* source, Py_ssize_t size, const Leap* leaps, Py_ssize_t margin, End* out
    ) noexcept nogil:
        cdef End* kept = out
        cdef Vector ends, entries, bits, found
        cdef uint8_t used, holds
        cdef Py_ssize_t i
        for i in range(0, size, 8):
            used = first_lanes(size - i)
            ends = v.load_where(used, source + i)
            entries = words_at(leaps, 5, 8, &source[i].last, 2, lower(ends), used)
            bits = v.shift_right(v.shift_each_right(lower(entries), v.both(ends, v.each(31))), 1)
            found = v.add(lower(ends), v.each(1))
            found = v.add_where(upper(entries), v.any_in_both(bits, bits), found, lowest_bits(bits))
            holds = v.less_where(used, v.add(found, v.each(margin)), upper(ends))
            kept = store_ends(kept, holds, paired(found, upper(ends)))
        return kept - out

    cdef Py_ssize_t sift(
        self, const End* source, const uint64_t* rows, Py_ssize_t size, uint64_t bit, End* out
    ) noexcept nogil:
        cdef End* kept = out
        cdef uint8_t holds, used
        cdef Py_ssize_t i
        for i in range(0, size, 8):
            used = first_lanes(size - i) if size - i < 8 else 0xFF
            holds = v.any_in_both(v.load_where(used, rows + i), v.each(bit))
            kept = store_ends(kept, holds, v.load_where(used, source + i))
        return kept - out

    cdef void joining(
        self, const End* source, Py_ssize_t size, const uint8_t** element, Py_ssize_t count,
        const FewItems* few, uint64_t* out,
    ) noexcept nogil:
        cdef Vector ends, starts, places, items, wanted = v.zeros()
        cdef const int32_t* fields
        cdef const uint8_t* bitmap
        cdef uint8_t searching, holds
        cdef Py_ssize_t i, j
        for j in range(few.count):
            wanted = v.either(wanted, v.each(few.bits[j]))
        for i in range(0, size, 8):
            searching = first_lanes(size - i)
            ends = v.load_where(searching, source + i)
            starts, fields, items = lower(ends), &source[i].last, v.zeros()
            while searching:
                places = bits_at(element, count, fields, 2, starts, searching)
                places = v.only_second(v.shift_each_left(v.each(-1), v.subtract(upper(ends), starts)), places)
                for j in range(few.count):
                    bitmap = few.bitmaps[j]
                    holds = v.any_in_both(places, bits_at(&bitmap, 1, fields, 2, starts, searching))
                    items = v.either_where(items, holds, items, v.each(few.bits[j]))
                starts, fields = v.add(starts, v.each(STRIDE)), NULL
                searching = v.less_where(searching, starts, upper(ends)) & ~v.equal_where(0xFF, items, wanted)
            v.store_where(out + i, first_lanes(size - i), items)

    cdef Py_ssize_t open_reaches(
        self, Sequences data, const End* source, Py_ssize_t size, Reach* out
    ) except -1 nogil:
        cdef Vector ends, los, his, starts, places, bits, zeros = v.zeros(), ones = v.each(-1)
        cdef Py_ssize_t i = 0, count = 0
        cdef uint8_t holds
        while i + 8 < size and not data.delayed:
            ends = v.load(source + i)
            los = v.add(lower(ends), v.each(1))
            his = lower(words_at(&data.reach[0], 0, 4, &source[i].last, 2, lower(ends), 0xFF))
            his = v.least(v.least(his, upper(ends)), v.add(lower(v.load(source + i + 1)), v.each(1)))
            starts = v.only_second(v.each(31), los)
            los, his = v.subtract(los, starts), v.subtract(his, starts)
            if v.less_where(0xFF, v.each(63), his):  # a range that needs several words
                break
            bits = v.only_second(v.shift_each_left(ones, his), v.shift_each_left(ones, los))
            # The last lane of each place collects the bits of those before it, from 1, 2 and 4 lanes away.
            places = paired(starts, upper(ends))
            bits = united(bits, places, v.shift_lanes(bits, zeros, 7), v.shift_lanes(places, zeros, 7))
            bits = united(bits, places, v.shift_lanes(bits, zeros, 6), v.shift_lanes(places, zeros, 6))
            bits = united(bits, places, v.shift_lanes(bits, zeros, 4), v.shift_lanes(places, zeros, 4))
            holds = v.any_in_both(bits, bits) & ~v.equal_where(0xFF, places, v.shift_lanes(zeros, places, 1))
            store_pairs(out + count, v.compress(holds, places), v.compress(holds, bits))
            i, count = i + 8, count + v.count_bits(holds)
        return count + _matches.open_reaches(data, source + i, size - i, out + count)

    cdef Py_ssize_t reached_ends(
        self, const Reach* source, Py_ssize_t size, const uint8_t* bitmap, End* out
    ) noexcept nogil:
        """Most words lack the item, so those that have it are collected first."""
        cdef End* kept = out
        cdef End[CHUNK + 8] starts
        cdef uint64_t[CHUNK + 8] words
        cdef Vector places, bits
        cdef uint8_t used, holds
        cdef Py_ssize_t chunk, i, count
        for chunk in range((size + CHUNK - 1) // CHUNK):
            count = 0
            for i in range(chunk * CHUNK, min((chunk + 1) * CHUNK, size), 8):
                used = load_pairs(source + i, size - i, &places, &bits)
                bits = v.both(bits, words_at(bitmap, 3, 1, &source[i].last, 4, lower(places), used))
                holds = v.any_in_both(bits, bits)
                v.store(words + count, v.compress(holds, bits))
                count = store_ends(starts + count, holds, places) - starts
            for i in range(count):
                kept = store_bits(kept, starts + i, words[i])
        return kept - out

    cdef Py_ssize_t holding_ends(
        self, const End* source, Py_ssize_t size, const uint8_t* bitmap, End* out
    ) noexcept nogil:
        cdef End* kept = out
        cdef Vector ends
        cdef uint8_t used, holds
        cdef Py_ssize_t i
        for i in range(0, size, 8):
            used = first_lanes(size - i)
            ends = v.load_where(used, source + i)
            holds = v.any_in_both(bits_at(&bitmap, 1, &source[i].last, 2, lower(ends), used), v.each(1))
            kept = store_ends(kept, holds, ends)
        return kept - out

    cdef Py_ssize_t open_spans(
        self, Sequences data, const Span* source, Py_ssize_t size, Span* out
    ) except -1 nogil:
        cdef Span* kept = out
        cdef Vector firsts, limits
        cdef Opening opening
        cdef const int32_t* window_ends = &data.window_end[0]
        cdef Py_ssize_t i, count
        for i in range(size):
            opening = opening_of(data, source, size, i)
            while True:
                count = min(max(opening.stop - opening.first, 0), 8)
                firsts = v.add(v.each(opening.first), v.falling(7, 6, 5, 4, 3, 2, 1, 0))
                limits = v.widen32(v.load_half_where32(first_lanes(count), window_ends + opening.first))
                limits = v.least(limits, v.each(opening.reach))
                store_pairs(kept, paired(firsts, v.each(source[i].deadline)), paired(firsts, limits))
                kept += count
                opening.first += 8
                if opening.first >= opening.stop:
                    break
        return kept - out

    cdef Py_ssize_t widen_spans(
        self, const Span* source, Py_ssize_t size, const uint8_t* bitmap, Span* out
    ) noexcept nogil:
        cdef Span* kept = out
        cdef Vector ends, windows, found, skips
        cdef uint8_t used, holds
        cdef Py_ssize_t i
        for i in range(0, size, 8):
            used = load_pairs(source + i, size - i, &ends, &windows)
            skips = skips_in(bits_at(&bitmap, 1, &source[i].first, 4, lower(windows), used))
            found = v.add(lower(windows), skips)
            holds = v.less_where(used, found, upper(windows))
            if v.equal_where(holds, skips, v.each(STRIDE)):  # a wide window, and a rare item
                return kept - out + _matches.widen_spans(source + i, size - i, bitmap, kept)
            store_pairs(kept, v.compress(holds, v.greatest32(ends, found)), v.compress(holds, windows))
            kept += v.count_bits(holds)
        return kept - out

    cdef uint64_t count_bits(
        self, const uint64_t* table, const End* ends, Py_ssize_t size, uint32_t weight, uint32_t* counts,
        uint32_t least,
    ) noexcept nogil:
        """A row is a mask that adds one to each of 64 bytes. Two sums take turns, to hide latency."""
        cdef Py_ssize_t row, stop, quarter, start
        cdef Vector even, odd, sums, places, one = v.each8(1)
        cdef uint64_t reached = 0
        for start in range(0, size, 254):
            stop = min(start + 254, size)
            even = odd = v.zeros()
            for row in range(start, stop - 1, 2):
                even = v.add_where8(even, table[ends[row].last if ends != NULL else row], even, one)
                odd = v.add_where8(odd, table[ends[row + 1].last if ends != NULL else row + 1], odd, one)
            row = stop - 1
            even = v.add_where8(even, table[ends[row].last if ends != NULL else row] & -(stop & 1), even, one)
            sums = v.add(even, odd)
            # To the order of the ranks, 16 at a time: this undoes `bit_of`.
            places = v.falling(
                57LL << 32 | 49, 41LL << 32 | 33, 25LL << 32 | 17, 9LL << 32 | 1,
                56LL << 32 | 48, 40LL << 32 | 32, 24LL << 32 | 16, 8LL << 32 | 0,
            )
            for quarter in range(4):
                even = v.pick8_where(0x1111111111111111ULL, v.add32(places, v.each32(2 * quarter)), sums)
                even = v.add32(v.load(counts + 16 * quarter), v.multiply32(even, v.each32(weight)))
                v.store(counts + 16 * quarter, even)
                reached |= <uint64_t>v.at_least32(even, v.each32(least)) << 16 * quarter
        return reached


cdef inline uint8_t first_lanes(Py_ssize_t count) noexcept nogil:
    return v.lowest_of(0xFF, min(count, 8))


cdef inline Vector lower(Vector pairs) noexcept nogil:
    return v.both(pairs, v.each(0xFFFFFFFFLL))


cdef inline Vector upper(Vector pairs) noexcept nogil:
    return v.shift_right(pairs, 32)


cdef inline Vector paired(Vector lowers, Vector uppers) noexcept nogil:
    return v.either(lowers, v.shift_left(uppers, 32))


cdef inline Vector words_at(
    const void* table, int shift, int size, const int32_t* fields, Py_ssize_t spacing, Vector positions,
    uint8_t lanes,
) noexcept nogil:
    """For each position, the word at entry `position >> shift` of a table with entries of `size` bytes.

    If the positions also lie in memory, as `fields`, eight plain loads are faster than a gather.
    """
    cdef Vector words = v.zeros()
    cdef Py_ssize_t lane, entry
    if fields == NULL or lanes != 0xFF:
        positions = v.multiply_lower(v.shift_right(positions, shift), v.each(size))
        return v.gather_where(words, lanes, positions, table, 1)
    for lane in range(8):
        entry = <uint32_t>fields[lane * spacing] >> shift
        words = v.spread_where(words, 1 << lane, v.load_word(<const char*>table + entry * size))
    return words


cdef inline Vector bits_at(
    const uint8_t** bitmaps, Py_ssize_t count, const int32_t* fields, Py_ssize_t spacing, Vector positions,
    uint8_t lanes,
) noexcept nogil:
    """What all the bitmaps have from each position on."""
    cdef Vector bits = words_at(bitmaps[0], 3, 1, fields, spacing, positions, lanes)
    cdef Py_ssize_t i
    for i in range(1, count):
        bits = v.both(bits, words_at(bitmaps[i], 3, 1, fields, spacing, positions, lanes))
    return v.shift_each_right(bits, v.both(positions, v.each(7)))


cdef inline Vector skips_in(Vector bits) noexcept nogil:
    """As `skip_of`."""
    return lowest_bits(v.either(bits, v.each(1LL << STRIDE)))


cdef inline Vector lowest_bits(Vector bits) noexcept nogil:
    return v.count_ones(v.only_second(bits, v.subtract(bits, v.each(1))))


cdef inline Vector united(Vector bits, Vector places, Vector other_bits, Vector other_places) noexcept nogil:
    return v.either_where(bits, v.equal_where(0xFF, places, other_places), bits, other_bits)


cdef inline End* store_ends(End* out, uint8_t lanes, Vector ends) noexcept nogil:
    v.store(out, v.compress(lanes, ends))
    return out + v.count_bits(lanes)


cdef inline End* store_bits(End* out, const End* start, uint64_t bits) noexcept nogil:
    """An End for each bit, that far from `start`."""
    cdef End* stop = out + v.count_bits(bits)
    cdef Vector places = v.compress8(bits, v.load(PLACES))
    cdef Vector starts = v.spread_where(v.zeros(), 0xFF, v.load_word(start))
    while True:
        v.store(out, v.add(starts, v.widen8(v.first_quarter(places))))
        out += 8
        if out >= stop:
            return stop
        places = v.shift_lanes(places, places, 1)


cdef inline uint8_t load_pairs(
    const void* source, Py_ssize_t count, Vector* firsts, Vector* seconds
) noexcept nogil:
    """Up to eight structs of two lanes. Gives the lanes that are used."""
    cdef unsigned used = v.lowest_of(0xFFFF, 2 * min(count, 8))
    cdef Vector low = v.load_where(used, source), high = v.load_where(used >> 8, <const char*>source + 64)
    firsts[0] = v.pick(low, v.falling(14, 12, 10, 8, 6, 4, 2, 0), high)
    seconds[0] = v.pick(low, v.falling(15, 13, 11, 9, 7, 5, 3, 1), high)
    return first_lanes(count)


cdef inline void store_pairs(void* out, Vector firsts, Vector seconds) noexcept nogil:
    v.store(out, v.pick(firsts, v.falling(11, 3, 10, 2, 9, 1, 8, 0), seconds))
    v.store(<char*>out + 64, v.pick(firsts, v.falling(15, 7, 14, 6, 13, 5, 12, 4), seconds))
