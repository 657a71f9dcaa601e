# Compare letters: which follow each other, where they end, and what they look like.

def chain_boxes(const int64_t[:, ::1] boxes, float widest_gap, int32_t[::1] parents):
    """The boxes are (top, left, bottom, right), in order of their tops."""
    cdef int32_t one, other, a, b
    cdef int64_t height, other_height, lower, higher, overlap, gap
    with nogil:
        for one in range(<int32_t>boxes.shape[0]):
            parents[one] = one
        for one in range(<int32_t>boxes.shape[0]):
            height = boxes[one, 2] - boxes[one, 0]
            for other in range(one + 1, <int32_t>boxes.shape[0]):
                if boxes[other, 0] >= boxes[one, 2]:
                    break
                other_height = boxes[other, 2] - boxes[other, 0]
                lower = min(height, other_height)
                higher = max(height, other_height)
                overlap = min(boxes[one, 2], boxes[other, 2]) - boxes[other, 0]
                gap = max(boxes[one, 1], boxes[other, 1]) - min(boxes[one, 3], boxes[other, 3])
                if overlap >= 0.6 * lower and higher <= 2.3 * lower and gap <= widest_gap * lower:
                    a = root(parents, one)
                    b = root(parents, other)
                    parents[max(a, b)] = min(a, b)
        for one in range(<int32_t>boxes.shape[0]):
            parents[one] = root(parents, one)


def aligned_pairs(
    const float[:, ::1] points, const int32_t[::1] groups, const float[::1] tolerances,
    const float[::1] reaches, float steepest, int32_t[:, ::1] changes, int32_t[::1] pairs,
):
    cdef index one, other, group, low, high, slopes = changes.shape[1] - 1
    cdef float across, down, scale = (slopes - 1) / (2 * steepest)
    with nogil:
        for one in range(points.shape[0]):
            group = groups[one]
            for other in range(one + 1, points.shape[0]):
                across = points[other, 1] - points[one, 1]
                if groups[other] != group or across > reaches[group]:
                    break
                if across < 1 + reaches[group] / 32:
                    continue
                down = points[other, 0] - points[one, 0] + steepest * across
                pairs[group] += 1
                low = clamp(<index>((down - tolerances[group]) / across * scale + 1), 0, slopes)
                high = clamp(<index>((down + tolerances[group]) / across * scale + 1), 0, slopes)
                changes[group, low] += 1
                changes[group, high] -= 1


def find_tips(
    const uint8_t[:, ::1] image, const int32_t[:, ::1] runs, const uint8_t[::1] peaks, int level,
    int step, int64_t[::1] found, double[:, ::1] points,
):
    cdef index run, y, left, right, count = 0
    cdef int beyond
    with nogil:
        for run in range(runs.shape[0]):
            y = runs[run, 0] + step
            left = max(runs[run, 1] - 1, 0)
            right = min(runs[run, 2] + 1, image.shape[1])
            beyond = peak_of(image, y, left, right - left) if 0 <= y < image.shape[0] else 0
            if beyond <= level < peaks[run]:
                found[count] = run
                points[count, 0] = runs[run, 0] + step * (peaks[run] - level) / <double>(
                    peaks[run] - beyond
                )
                points[count, 1] = (runs[run, 1] + runs[run, 2] - 1) / 2.0
                count += 1
    return count


cdef enum:
    CELLS = 16  # Down a patch, at most.


cdef inline void add_times(const float* values, float factor, float* total) noexcept nogil:
    cdef float sums[CELLS]  # Apart from the arguments, which could overlap.
    cdef index i
    for i in range(CELLS):
        sums[i] = total[i] + factor * values[i]
    for i in range(CELLS):
        total[i] = sums[i]


def patches(
    const uint8_t[:, ::1] image, const int32_t[:, ::1] runs, const int32_t[::1] labels,
    const int64_t[::1] owners, const float[:, ::1] centres, const float[::1] cells,
    int32_t[::1] firsts, int32_t[::1] following, float[:, ::1] columns, float[:, :, ::1] out,
):
    """Each pixel is shared among the four cells nearest to it. The outermost cells are spare.

    A patch comes out transposed, so that the cells down a column lie side by side.
    """
    cdef index patch, run, x, j, first, stop, side = out.shape[1]
    cdef int32_t i
    cdef float top, left, place, per_pixel
    cdef float shares[CELLS]
    cdef float* column
    with nogil:
        for run in range(runs.shape[0] - 1, -1, -1):  # Link each mark's runs, from the top down.
            following[run] = firsts[labels[run]]
            firsts[labels[run]] = <int32_t>run

        for patch in range(centres.shape[0]):
            per_pixel = 1 / cells[patch]
            top = centres[patch, 0] - cells[patch] * (side - 1) / 2
            left = centres[patch, 1] - cells[patch] * (side - 1) / 2
            first = max(<index>(left + 1), 0)
            stop = min(<index>(left + cells[patch] * (side - 1) + 1), image.shape[1])
            stop = min(stop, first + columns.shape[0])

            # First down the columns, and then across them.
            run = firsts[owners[patch]]
            while run >= 0:
                place = (runs[run, 0] - top) * per_pixel
                if place >= side - 1:
                    break
                if (place >= 0) & (runs[run, 2] >= first) & (runs[run, 1] <= stop):
                    for i in range(CELLS):
                        shares[i] = 1 - fabsf(place - i)
                        shares[i] = shares[i] if shares[i] > 0 else 0
                    for x in range(max(runs[run, 1] - 1, first), min(runs[run, 2] + 1, stop)):
                        column = span(columns, x - first, 0, CELLS)
                        add_times(shares, image[runs[run, 0], x], column)
                run = following[run]
            for x in range(first, stop):
                column = span(columns, x - first, 0, CELLS)
                place = (x - left) * per_pixel
                j = clamp(<index>place, 0, side - 2)
                add_times(column, j + 1 - place, &out[patch, j, 0])
                add_times(column, place - j, &out[patch, j + 1, 0])
                fill(column, CELLS, 0)
