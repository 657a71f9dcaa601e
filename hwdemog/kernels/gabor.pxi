# Gabor magnitudes on a grid. Ink is sparse, so each ink pixel stamps its share on the 6x6 grid
# points in its reach, instead of each grid point visiting all of its pixels.

cdef enum:
    POINT = 8  # Floats of a grid point: the real parts of four directions, then the imaginary.
    STAMP_SIDE = 6
    STAMP_ROW = STAMP_SIDE * POINT
    STAMP = STAMP_SIDE * STAMP_ROW


cdef inline void stamp_cell(
    const uint8_t[:, ::1] bits, index place, index stride, int step, const float[:, ::1] stamps,
    float[:, ::1] ring, index row, index column,
) noexcept nogil:
    cdef const float* found[1024]
    cdef float total[STAMP_ROW]
    cdef const float* stamp
    cdef float* out
    cdef uint64_t word
    cdef index y, i, k, n = 0
    for y in range(step):
        word = peek(bits, place + y * stride, step)
        while word:
            found[n] = span(stamps, y * step + lowest(word), 0, STAMP)
            n, word = n + 1, word & (word - 1)
    if not n:
        return
    for y in range(STAMP_SIDE):
        out = span(ring, (row + y) % STAMP_SIDE, column * POINT, STAMP_ROW)
        for i in range(STAMP_ROW):
            total[i] = 0
        for k in range(n):
            stamp = found[k] + y * STAMP_ROW
            for i in range(STAMP_ROW):
                total[i] += stamp[i]
        for i in range(STAMP_ROW):
            out[i] += total[i]


def gabor_sums(
    const uint8_t[:, ::1] bits, Frame frame, int step, const float[:, ::1] stamps,
    float[:, ::1] ring, double[:, ::1] sums,
):
    cdef index rows = (frame.height + step - 1) // step, columns = (frame.width + step - 1) // step
    cdef index row, column, i
    cdef float* point
    cdef float power
    cdef float magnitudes[4]
    cdef float powers[4]
    with nogil:
        for row in range(rows + STAMP_SIDE - 1):
            for column in range(columns if row < rows else 0):
                stamp_cell(
                    bits, frame.origin + (row * frame.stride + column) * step, frame.stride, step,
                    stamps, ring, row, column,
                )
            for i in range(4):
                magnitudes[i] = powers[i] = 0
            for column in range(columns + STAMP_SIDE - 1):
                point = span(ring, row % STAMP_SIDE, column * POINT, POINT)
                for i in range(4):
                    power = point[i] * point[i] + point[i + 4] * point[i + 4]
                    magnitudes[i] += sqrtf(power)
                    powers[i] += power
                memset(point, 0, POINT * sizeof(float))
            for i in range(4):
                sums[0, i] += magnitudes[i]
                sums[1, i] += powers[i]
