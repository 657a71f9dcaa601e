# The step that an iterative regression repeats. BLAS is slow on so few vectors, and reads the rows
# twice. Vectors go three at a time, whose sums over STRETCH columns fill the registers of AVX2.

cdef enum:
    STRETCH = 32
    ROWS = 16  # So many stay in the cache between their two uses.
    PANEL = 1024  # Columns. So many of each vector stay in the nearest cache.


cdef inline void multiply(
    const float* row, const float* vectors, index width, index columns, float* sums
) noexcept nogil:
    """Add the products of some columns of a row with three vectors to their three sets of sums."""
    cdef float first[STRETCH]
    cdef float second[STRETCH]
    cdef float third[STRETCH]
    cdef index x, i
    for i in range(STRETCH):
        first[i] = sums[i]
        second[i] = sums[STRETCH + i]
        third[i] = sums[2 * STRETCH + i]
    for x in range(columns // STRETCH):
        for i in range(STRETCH):
            first[i] += row[i] * vectors[i]
            second[i] += row[i] * vectors[width + i]
            third[i] += row[i] * vectors[2 * width + i]
        row += STRETCH
        vectors += STRETCH
    for i in range(STRETCH):
        sums[i] = first[i]
        sums[STRETCH + i] = second[i]
        sums[2 * STRETCH + i] = third[i]


cdef inline float total_of(const float* sums) noexcept nogil:
    cdef float total = 0
    cdef index i
    for i in range(STRETCH):
        total += sums[i]
    return total


cdef inline void add_rows(
    const float* row, index count, index width, const float* scores, float* out
) noexcept nogil:
    """A stretch of so many rows, each times its three scores."""
    cdef float first[STRETCH]
    cdef float second[STRETCH]
    cdef float third[STRETCH]
    cdef float a, b, c
    cdef index y, i
    for i in range(STRETCH):
        first[i] = out[i]
        second[i] = out[width + i]
        third[i] = out[2 * width + i]
    for y in range(count):
        prefetch(row + ROWS * width)  # The next rows arrive from memory meanwhile.
        prefetch(row + ROWS * width + STRETCH // 2)
        a, b, c = scores[y], scores[ROWS + y], scores[2 * ROWS + y]
        for i in range(STRETCH):
            first[i] += a * row[i]
            second[i] += b * row[i]
            third[i] += c * row[i]
        row += width
    for i in range(STRETCH):
        out[i] = first[i]
    for i in range(STRETCH):
        out[width + i] = second[i]
    for i in range(STRETCH):
        out[2 * width + i] = third[i]


def scatter_times(
    const float[:, ::1] design, const float[:, ::1] weights, const float[:, ::1] vectors,
    float[:, ::1] sums, float[:, ::1] scores, float[:, ::1] out,
):
    cdef index width = design.shape[1], many = vectors.shape[0], top, count, columns, vector, y, x
    with nogil:
        for top from 0 <= top < design.shape[0] by ROWS:
            count = min(ROWS, design.shape[0] - top)
            fill(span(sums, 0, 0, many * STRETCH), count * many * STRETCH, 0)
            for x from 0 <= x < width by PANEL:
                columns = min(PANEL, width - x)
                for y in range(count):
                    for vector from 0 <= vector < many by 3:
                        multiply(
                            span(design, top + y, x, columns), span(vectors, vector, x, columns),
                            width, columns, span(sums, y, vector * STRETCH, 3 * STRETCH),
                        )
            for y in range(count):
                for vector in range(many):
                    scores[vector, y] = weights[vector, top + y] * total_of(
                        span(sums, y, vector * STRETCH, STRETCH)
                    )
            for x from 0 <= x < width by STRETCH:
                for vector from 0 <= vector < many by 3:
                    add_rows(
                        span(design, top, x, STRETCH), count, width, span(scores, vector, 0, ROWS),
                        span(out, vector, x, STRETCH),
                    )
