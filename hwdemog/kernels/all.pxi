# The one source of every build. Each part has a Python module of the same name, which checks the
# input, allocates the output and documents the result.

from libc.math cimport cosf, fabs, fabsf, sinf, sqrtf
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy, memset

cdef extern from *:
    """
    /* Labels must not vary by machine. Before 2022, MSVC fused arithmetic even under /fp:precise. */
    #ifdef _MSC_VER
    #pragma fp_contract (off)
    #define __builtin_prefetch(address)
    #endif
    """
    void prefetch "__builtin_prefetch"(const void* address) nogil

ctypedef Py_ssize_t index

ctypedef fused item:
    uint8_t
    uint16_t
    int16_t
    int32_t
    uint64_t
    float

cdef enum:
    LANES = 64  # Pixels handled at once: loops of a fixed length become straight vector code.


cdef inline item* span(const item[:, ::1] image, index y, index x, index n) noexcept nogil:
    """Point at n pixels of a row. Naming both ends lets the checked build test them."""
    return <item*>&image[y, x + n - 1] - (&image[y, x + n - 1] - &image[y, x])


cdef inline index clamp(index value, index low, index high) noexcept nogil:
    return min(max(value, low), high)


cdef inline void fill(float* out, index count, float value) noexcept nogil:
    cdef index i
    for i in range(count):
        out[i] = value


cdef void smooth_along(
    const float* centre, index stride, const float[::1] taps, float* out
) noexcept nogil:
    """LANES values. Taps run from the centre outward, and each weighs one on either side."""
    cdef float total[LANES]
    cdef index i, t
    cdef float tap
    fill(total, LANES, 0)
    for t in range(taps.shape[0]):
        tap = taps[t]
        for i in range(LANES):
            total[i] += tap * (centre[i - t * stride] + centre[i + t * stride])
    for i in range(LANES):
        out[i] = total[i]


include "bitmap.pxi"
include "components.pxi"
include "contours.pxi"
include "gabor.pxi"
include "geometry.pxi"
include "grey.pxi"
include "letters.pxi"
include "lines.pxi"
include "obif.pxi"
include "regression.pxi"
include "sift.pxi"
include "signature.pxi"
include "strokes.pxi"
include "texture.pxi"
include "wavelets.pxi"
