cimport cython
from libc.stdint cimport int32_t, uint8_t, uint64_t

from gspx.counting._sequences cimport Sequences
from gspx.counting.carrying._bits cimport Leap


cdef enum:
    MAX_WORDS = 4
    MAX_TIERS = 5
    JOINING = 8  # these two are as for `interface.Groups`
    ALL_GROUPS = 0xFFFF


# Two runs of one tier, which may overlap, cover a short range.
cdef struct Cover:
    Py_ssize_t first, second  # in a word of `held`, from where the range starts
    uint64_t mask             # 0 for an empty range


@cython.final
cdef class ItemIndex:
    # Where each item is.
    cdef int32_t[::1] offsets    # item -> where its positions start
    cdef int32_t[::1] positions  # rising, for each item
    # The same as one bit a position, for the items that matter most.
    cdef uint8_t[::1] has_bitmap
    cdef int32_t[::1] row_of  # item -> its row of `bitmaps`, or -1 until it is first used
    cdef uint8_t[:, ::1] bitmaps
    cdef Py_ssize_t n_bitmaps, bitmap_size
    # In long sequences, the same again as leaps.
    cdef uint8_t[::1] has_leaps
    cdef int32_t[::1] leap_row_of
    cdef uint64_t[:, ::1] leap_rows
    cdef Py_ssize_t n_leap_rows
    cdef bint wants_leaps
    cdef cython.pythread_type_lock lock

    cdef const uint8_t* bitmap(self, Py_ssize_t item) noexcept nogil
    cdef const Leap* leaps(self, Py_ssize_t item) noexcept nogil
    cdef void mark(self, Py_ssize_t item, uint8_t* bitmap) noexcept nogil


@cython.final
cdef class ItemSets:
    cdef Sequences data
    cdef ItemIndex index
    cdef readonly list unfilled  # the parts that `fill` has yet to do: words, and -1 for the rare items

    # What is at each position. Items are ranked: the first 64 * n_words have a bit, the rare rest are listed.
    cdef const int32_t[::1] ranked  # rank -> item
    cdef int32_t[::1] rank_of       # item -> rank
    cdef readonly Py_ssize_t n_words
    cdef Py_ssize_t n_tiers

    cdef uint64_t[:, :, ::1] held  # word, tier, position -> the items of 2**tier positions from there
    cdef Cover[32] covers          # by the length of the range, below 2**n_tiers
    cdef uint64_t[:, ::1] follow   # word, position -> the items from its `after` up to its `reach`
    cdef bint has_follow           # only where those are the range that follows a match

    cdef int32_t[::1] rare_offsets  # position -> where the ranks of its rare items start
    cdef int32_t[::1] rare
    cdef bint lasts_only            # every range that is asked for runs to the end of its sequence
    cdef readonly Py_ssize_t nbytes


cdef inline unsigned words_of(ItemSets sets, unsigned groups, bint joins) noexcept nogil:
    """A bit for each word of items in these groups of steps, and then one for the rare items."""
    cdef unsigned words = (groups >> (JOINING * joins)) & ((1 << JOINING) - 1)
    cdef bint has_rare = (words >> sets.n_words) != 0 and sets.data.n_items > 64 * sets.n_words
    return (words & ((1 << sets.n_words) - 1)) | (has_rare << sets.n_words)


cdef inline uint64_t bit_of(Py_ssize_t rank) noexcept nogil:
    """Transposed 8 by 8, so that a tally's byte-wide counters come out in the order of the ranks."""
    return <uint64_t>1 << ((rank & 7) << 3 | rank >> 3 & 7)
