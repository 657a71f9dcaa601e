# SIFT (Lowe 2004). A level of the scale space has margins of paper, so no loop tests for its edge.

cdef enum:  # The steps between a point's neighbours, in a cube of three levels, rows and columns.
    NEXT_COLUMN = 1
    NEXT_ROW = 3
    NEXT_LEVEL = 9
    CUBE = 27

cdef enum:
    SIDE = 16  # Gradients along a keypoint's window. Each is taken from its four corners.
    GRADIENTS = SIDE * SIDE
    CORNERS = (SIDE + 1) * (SIDE + 1)
    HEADINGS = 36  # Bins, for the direction of a keypoint.
    SIFT_CELLS = 4  # Along a window.
    SIFT_BINS = 8  # Directions in a cell.


cdef struct Keypoint:
    float level, row, column, sigma, angle


cdef struct Gradients:
    float lengths[GRADIENTS]
    float turns[GRADIENTS]  # From 0 to 1.


def smooth(
    const float[:, ::1] image, const float[::1] taps, index margin, float[:, ::1] lines,
    float[:, ::1] out,
):
    cdef index width = image.shape[1], y, x
    cdef float* line = span(lines, 0, 0, width + 2 * LANES) + LANES
    with nogil:
        for y in range(margin, image.shape[0] - margin):
            for x from 0 <= x < width by LANES:
                smooth_along(span(image, y, x, LANES), width, taps, line + x)
            for x from 0 <= x < width by LANES:
                smooth_along(line + x, 1, taps, span(out, y, x, LANES))


cdef inline uint64_t peaks_in_level(
    const float* finer, const float* coarser, index width, float least
) noexcept nogil:
    """A bit for each of LANES differences that is so strong, and stronger than the four nearest."""
    cdef uint8_t peaks[LANES]
    cdef uint64_t found = 0
    cdef uint8_t any_peak = 0
    cdef float across, down
    cdef index i
    for i in range(LANES):
        across = larger(fabsf(coarser[i - 1] - finer[i - 1]), fabsf(coarser[i + 1] - finer[i + 1]))
        down = larger(
            fabsf(coarser[i - width] - finer[i - width]),
            fabsf(coarser[i + width] - finer[i + width]),
        )
        peaks[i] = fabsf(coarser[i] - finer[i]) > larger(least, larger(across, down))
        any_peak |= peaks[i]
    for i in range(LANES if any_peak else 0):
        found |= <uint64_t>peaks[i] << i
    return found


cdef inline void differences_about(
    const float[:, :, ::1] levels, index level, index row, index column, float* cube
) noexcept nogil:
    cdef index k, y, x
    for k in range(3):
        for y in range(3):
            for x in range(3):
                cube[k * NEXT_LEVEL + y * NEXT_ROW + x] = (
                    levels[level + k, row + y - 1, column + x - 1]
                    - levels[level + k - 1, row + y - 1, column + x - 1]
                )


cdef inline bint is_extreme(const float* value) noexcept nogil:
    cdef index i, passed = 0
    for i in range(CUBE):
        passed += (value[0] - value[i - CUBE // 2]) * value[0] > 0
    return passed == CUBE - 1


cdef inline float curvature(const float* value, index step) noexcept nogil:
    return value[step] + value[-step] - 2 * value[0]


cdef inline float vertex(const float* value, index step) noexcept nogil:
    """How many steps away the parabola through a value and its two neighbours turns."""
    return (value[-step] - value[step]) / (2 * curvature(value, step))


cdef inline bint is_on_ridge(const float* value, float most_ratio) noexcept nogil:
    """Whether it curves so much more one way than the other that it could slide along a stroke."""
    cdef float down = curvature(value, NEXT_ROW)
    cdef float across = curvature(value, NEXT_COLUMN)
    cdef float twist = (curvature(value, NEXT_ROW + 1) - curvature(value, NEXT_ROW - 1)) / 4
    cdef float determinant = down * across - twist * twist
    return most_ratio * (down + across) ** 2 >= (most_ratio + 1) ** 2 * determinant


def find_extremes(
    const float[:, :, ::1] levels, index margin, float least, float most_ratio, float[:, ::1] out
):
    cdef index width = levels.shape[2], level, y, x, column, count = 0
    cdef uint64_t peaks
    cdef const float* finer
    cdef float cube[CUBE]
    cdef float* value = cube + CUBE // 2
    with nogil:
        for level in range(1, levels.shape[0] - 2):
            for y in range(margin + 1, levels.shape[1] - margin - 1):
                for x from 0 <= x < width by LANES:
                    finer = &levels[level, y, x]
                    peaks = peaks_in_level(finer, &levels[level + 1, y, x], width, least)
                    while peaks:
                        column = clamp(x + lowest(peaks), 1, width - 2)
                        peaks &= peaks - 1
                        differences_about(levels, level, y, column, cube)
                        if is_extreme(value) and not is_on_ridge(value, most_ratio):
                            out[count, 0] = level + vertex(value, NEXT_LEVEL)
                            out[count, 1] = y + vertex(value, NEXT_ROW)
                            out[count, 2] = column + vertex(value, NEXT_COLUMN)
                            count += 1
    return count


cdef inline float turn_of(float down, float across) noexcept nogil:
    """A direction as a share of a full turn, to within a quarter of a degree."""
    cdef float ratio = (fabsf(down) - fabsf(across)) / (fabsf(down) + fabsf(across) + <float>1e-20)
    cdef float turn = <float>0.125 + ratio * (<float>0.16845 - <float>0.04345 * fabsf(ratio))
    turn = turn if across >= 0 else <float>0.5 - turn
    return turn if down >= 0 else <float>1 - turn


cdef void look_around(
    const float[:, :, ::1] levels, Keypoint point, float spacing, const float[:, ::1] grid,
    const float[::1] window, Gradients* out,
) noexcept nogil:
    """The gradients on a grid that is turned and scaled with the keypoint, times the window."""
    cdef const float* image = &levels[<index>(point.level + 0.5), 0, 0]
    cdef int32_t width = <int32_t>levels.shape[2]
    cdef float last_row = levels.shape[1] - 2, last_column = width - 2
    cdef float cosine = spacing * point.sigma * cosf(point.angle)
    cdef float sine = spacing * point.sigma * sinf(point.angle)
    cdef int32_t places[CORNERS]
    cdef float downs[CORNERS]
    cdef float rights[CORNERS]
    cdef float pixels[4][CORNERS]
    cdef float values[CORNERS]
    cdef float row, column, upper, lower, falling, rising
    cdef index i, y, x
    for i in range(CORNERS):
        row = min(max(point.row + cosine * grid[0, i] + sine * grid[1, i], 0), last_row)
        column = min(max(point.column + cosine * grid[1, i] - sine * grid[0, i], 0), last_column)
        places[i] = <int32_t>row * width + <int32_t>column
        downs[i] = row - <int32_t>row
        rights[i] = column - <int32_t>column
    for i in range(CORNERS):  # The one loop that is not vectorised.
        pixels[0][i] = image[places[i]]
        pixels[1][i] = image[places[i] + 1]
        pixels[2][i] = image[places[i] + width]
        pixels[3][i] = image[places[i] + width + 1]
    for i in range(CORNERS):
        upper = pixels[0][i] + rights[i] * (pixels[1][i] - pixels[0][i])
        lower = pixels[2][i] + rights[i] * (pixels[3][i] - pixels[2][i])
        values[i] = upper + downs[i] * (lower - upper)
    for y in range(SIDE):
        for x in range(SIDE):
            i = y * (SIDE + 1) + x
            falling = values[i + SIDE + 2] - values[i]
            rising = values[i + 1] - values[i + SIDE + 1]
            downs[y * SIDE + x] = falling - rising
            rights[y * SIDE + x] = falling + rising
    for i in range(GRADIENTS):
        out.lengths[i] = window[i] * sqrtf(downs[i] * downs[i] + rights[i] * rights[i])
        out.turns[i] = turn_of(downs[i], rights[i])


cdef inline Keypoint keypoint_at(const float[:, ::1] points, index number) noexcept nogil:
    cdef Keypoint point
    memcpy(&point, span(points, number, 0, 5), sizeof(Keypoint))
    return point


def count_headings(
    const float[:, :, ::1] levels, const float[:, ::1] points, float spacing,
    const float[:, ::1] grid, const float[::1] window, float[:, ::1] counts,
):
    cdef Gradients found
    cdef index number, i, heading
    with nogil:
        for number in range(points.shape[0]):
            look_around(levels, keypoint_at(points, number), spacing, grid, window, &found)
            for i in range(GRADIENTS):
                heading = <index>(HEADINGS * found.turns[i] + <float>0.5)
                counts[number, heading if heading < HEADINGS else 0] += found.lengths[i]


cdef inline void pool_line(
    const float* values, index size, const float[:, ::1] shares, float* cells
) noexcept nogil:
    """Share SIDE vectors of this size among SIFT_CELLS."""
    cdef float total[SIFT_CELLS * SIFT_BINS]
    cdef index cell, place, i
    for cell in range(SIFT_CELLS):
        fill(total, size, 0)
        for place in range(max(4 * cell - 2, 0), min(4 * cell + 6, SIDE)):  # The rest have none.
            for i in range(size):
                total[i] += shares[cell, place] * values[place * size + i]
        for i in range(size):
            cells[cell * size + i] = total[i]


def describe_keypoints(
    const float[:, :, ::1] levels, const float[:, ::1] points, float spacing,
    const float[:, ::1] grid, const float[::1] window, const float[:, ::1] shares,
    float[:, ::1] out,
):
    cdef Gradients found
    cdef float votes[GRADIENTS][SIFT_BINS]
    cdef float rows[SIDE][SIFT_CELLS * SIFT_BINS]
    cdef float apart
    cdef index number, i
    cdef int32_t direction
    with nogil:
        for number in range(points.shape[0]):
            look_around(levels, keypoint_at(points, number), spacing, grid, window, &found)
            for i in range(GRADIENTS):
                for direction in range(SIFT_BINS):
                    apart = fabsf(SIFT_BINS * found.turns[i] - direction)
                    apart = min(min(apart, SIFT_BINS - apart), 1)
                    votes[i][direction] = found.lengths[i] * (1 - apart)
            for i in range(SIDE):
                pool_line(votes[i * SIDE], SIFT_BINS, shares, rows[i])
            pool_line(rows[0], SIFT_CELLS * SIFT_BINS, shares, span(out, number, 0, 128))
