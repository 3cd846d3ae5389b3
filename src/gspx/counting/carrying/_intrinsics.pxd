# The AVX-512 instructions that `_avx512.pyx` uses. A lane has 64 bits, unless the name gives another width.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint64_t


cdef extern from "<immintrin.h>" nogil:
    ctypedef struct Vector "__m512i":
        pass
    ctypedef struct Half "__m256i":
        pass
    ctypedef struct Quarter "__m128i":
        pass

    Vector zeros "_mm512_setzero_si512"()
    Vector each "_mm512_set1_epi64"(int64_t)
    Vector each32 "_mm512_set1_epi32"(int32_t)
    Vector each8 "_mm512_set1_epi8"(char)
    Vector falling "_mm512_set_epi64"(int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t)

    Vector load "_mm512_loadu_si512"(const void*)
    Vector load_where "_mm512_maskz_loadu_epi64"(uint8_t, const void*)
    Half load_half_where32 "_mm256_maskz_loadu_epi32"(uint8_t, const void*)
    Quarter load_word "_mm_loadu_si64"(const void*)
    Vector spread_where "_mm512_mask_broadcastq_epi64"(Vector rest, uint8_t, Quarter)
    Vector gather_where "_mm512_mask_i64gather_epi64"(Vector rest, uint8_t, Vector offsets, const void*, int)
    void store "_mm512_storeu_si512"(void*, Vector)
    void store_where "_mm512_mask_storeu_epi64"(void*, uint8_t, Vector)

    Vector add "_mm512_add_epi64"(Vector, Vector)
    Vector add32 "_mm512_add_epi32"(Vector, Vector)
    Vector add_where "_mm512_mask_add_epi64"(Vector rest, uint8_t, Vector, Vector)
    Vector add_where8 "_mm512_mask_add_epi8"(Vector rest, uint64_t, Vector, Vector)
    Vector subtract "_mm512_sub_epi64"(Vector, Vector)
    Vector multiply32 "_mm512_mullo_epi32"(Vector, Vector)
    Vector multiply_lower "_mm512_mul_epu32"(Vector, Vector)
    Vector least "_mm512_min_epi64"(Vector, Vector)
    Vector greatest32 "_mm512_max_epi32"(Vector, Vector)

    Vector both "_mm512_and_si512"(Vector, Vector)
    Vector either "_mm512_or_si512"(Vector, Vector)
    Vector either_where "_mm512_mask_or_epi64"(Vector rest, uint8_t, Vector, Vector)
    Vector only_second "_mm512_andnot_si512"(Vector, Vector)
    Vector shift_left "_mm512_slli_epi64"(Vector, unsigned)
    Vector shift_right "_mm512_srli_epi64"(Vector, unsigned)
    Vector shift_each_left "_mm512_sllv_epi64"(Vector, Vector)
    Vector shift_each_right "_mm512_srlv_epi64"(Vector, Vector)
    Vector count_ones "_mm512_popcnt_epi64"(Vector)
    int count_bits "_mm_popcnt_u64"(uint64_t)
    unsigned lowest_of "_bzhi_u32"(unsigned bits, unsigned count)

    uint8_t less_where "_mm512_mask_cmplt_epi64_mask"(uint8_t, Vector, Vector)
    uint16_t at_least32 "_mm512_cmpge_epu32_mask"(Vector, Vector)
    uint8_t any_in_both "_mm512_test_epi64_mask"(Vector, Vector)
    uint8_t equal_where "_mm512_mask_cmpeq_epi64_mask"(uint8_t, Vector, Vector)

    Vector compress "_mm512_maskz_compress_epi64"(uint8_t, Vector)
    Vector compress8 "_mm512_maskz_compress_epi8"(uint64_t, Vector)
    Vector shift_lanes "_mm512_alignr_epi64"(Vector high, Vector low, int count)
    Vector pick "_mm512_permutex2var_epi64"(Vector first_eight, Vector places, Vector last_eight)
    Vector pick8_where "_mm512_maskz_permutexvar_epi8"(uint64_t, Vector places, Vector)
    Quarter first_quarter "_mm512_castsi512_si128"(Vector)
    Vector widen8 "_mm512_cvtepu8_epi64"(Quarter)
    Vector widen32 "_mm512_cvtepu32_epi64"(Half)
