# Contours (Suzuki and Abe 1985), their polygons (Wall and Danielsson 1984), and counts along them.

cdef enum:
    EAST = 0
    WEST = 4
    # A move holds a Freeman code in its low three bits, and these flags.
    PASSED_WEST = 8
    PASSED_EAST = 16
    ALONE = 32

cdef int[8] CODE_ROW = [0, -1, -1, -1, 0, 1, 1, 1]
cdef int[8] CODE_COLUMN = [1, 1, 0, -1, -1, -1, 0, 1]
cdef uint8_t MOVES[8][512]


cdef void fill_moves() noexcept:
    """From each direction, sweep anticlockwise round each 3x3 pattern to the first ink."""
    cdef int start, pattern, turn, code, passed
    for start in range(8):
        for pattern in range(512):
            passed = 0
            MOVES[start][pattern] = ALONE | PASSED_WEST | PASSED_EAST
            for turn in range(8):
                code = (start + turn) & 7
                if pattern >> (3 * CODE_ROW[code] + CODE_COLUMN[code] + 4) & 1:
                    MOVES[start][pattern] = code | passed
                    break
                passed |= PASSED_WEST if code == WEST else PASSED_EAST if code == EAST else 0


fill_moves()


cdef inline index follow(
    const uint8_t[:, ::1] bits, index stride, index start, int side, int32_t y, int32_t x,
    uint8_t[:, ::1] west_done, uint8_t[:, ::1] east_done, int32_t[:, ::1] points, index n,
) noexcept nogil:
    """Trace the contour that has paper on `side` of `start`. Returns the new count of points."""
    cdef index place = start
    cdef int move = MOVES[side][neighbourhood(bits, place, stride)]
    cdef int code = move & 7, first = code
    cdef index steps[8]
    cdef index i
    for i in range(8):
        steps[i] = CODE_ROW[i] * stride + CODE_COLUMN[i]
    while True:
        west_done[0, place >> 3] |= (move >> 3 & 1) << (place & 7)
        east_done[0, place >> 3] |= (move >> 4 & 1) << (place & 7)
        points[n, 0], points[n, 1] = y, x
        n += 1
        if move & ALONE:
            return n
        place, y, x = place + steps[code], y + CODE_ROW[code], x + CODE_COLUMN[code]
        move = MOVES[(code + 5) & 7][neighbourhood(bits, place, stride)]
        code = move & 7
        if place == start and code == first:
            west_done[0, place >> 3] |= (move >> 3 & 1) << (place & 7)
            east_done[0, place >> 3] |= (move >> 4 & 1) << (place & 7)
            return n


def trace_contours(
    const uint8_t[:, ::1] bits, Frame frame, int top, int left, uint8_t[:, ::1] west_done,
    uint8_t[:, ::1] east_done, int32_t[:, ::1] points, int64_t[::1] bounds,
):
    # Each end of each run of ink lies on exactly one contour. An end that no contour has passed
    # yet starts a new one: an outer contour at a west end, a hole at an east end.
    cdef index y, x, place, count = 0
    cdef uint64_t word, west_ends, east_ends, west, east
    cdef int bit
    with nogil:
        bounds[0] = 0
        for y in range(frame.height):
            for x from 0 <= x < frame.width by CHUNK:
                place = frame.origin + y * frame.stride + x
                word = peek(bits, place, CHUNK)
                if not word:
                    continue
                west_ends = word & ~peek(bits, place - 1, CHUNK)
                east_ends = word & ~peek(bits, place + 1, CHUNK)
                while True:
                    west = west_ends & ~peek(west_done, place, CHUNK)
                    east = east_ends & ~peek(east_done, place, CHUNK)
                    if not west | east:
                        break
                    bit = lowest(west | east)
                    bounds[count + 1] = follow(
                        bits, frame.stride, place + bit, WEST if west >> bit & 1 else EAST,
                        <int32_t>(top + y), <int32_t>(left + x + bit), west_done, east_done,
                        points, bounds[count],
                    )
                    count += 1
    return count


def polygonize(
    const int32_t[:, ::1] points, const int64_t[::1] bounds, double tolerance,
    int32_t[:, ::1] vertices, int64_t[::1] vertex_bounds,
):
    cdef index contour, start, end, i, after, n = 0
    cdef int64_t y, x, dy, dx, area, squared, longest
    cdef double limit = tolerance * tolerance
    with nogil:
        for contour in range(bounds.shape[0] - 1):
            start, end = bounds[contour], bounds[contour + 1]
            vertices[n, 0], vertices[n, 1] = points[start, 0], points[start, 1]
            n += 1
            y = x = area = longest = 0
            for i in range(start, end):
                after = i + 1 if i + 1 < end else start
                dy, dx = points[after, 0] - points[i, 0], points[after, 1] - points[i, 1]
                y, x = y + dy, x + dx
                area += x * dy - y * dx
                squared = x * x + y * y
                # A thin stroke walked out and back encloses no area, so turning back cuts too.
                if i > start and (<double>area * area > limit * squared or squared < longest):
                    vertices[n, 0], vertices[n, 1] = points[i, 0], points[i, 1]
                    n += 1
                    y, x, area, squared = dy, dx, 0, dx * dx + dy * dy
                longest = squared
            vertex_bounds[contour + 1] = n


cdef inline void number_steps(
    const int32_t* starts, const int32_t* ends, index count, int32_t reach, int32_t* out
) noexcept nogil:
    """The place of each step from a point to another, in a table that reaches so far each way."""
    cdef index i
    cdef int32_t dy, dx
    for i in range(count):
        dy = min(max(ends[2 * i] - starts[2 * i], -reach), reach)
        dx = min(max(ends[2 * i + 1] - starts[2 * i + 1], -reach), reach)
        out[i] = (dy + reach) * (2 * reach + 1) + dx + reach


def leg_counts(
    const int32_t[:, ::1] points, const int64_t[::1] bounds, index length, int legs,
    const int16_t[::1] table, int32_t reach, int32_t bins, int32_t[:, ::1] lines,
    int64_t[::1] counts,
):
    cdef index contour, size, i, leg
    cdef const int32_t* first
    cdef int32_t* kinds
    cdef int32_t* cells
    with nogil:
        for contour in range(bounds.shape[0] - 1):
            size = bounds[contour + 1] - bounds[contour]
            if size <= length:
                continue
            first = span(points, bounds[contour], 0, 2)
            kinds = span(lines, 0, 0, size + legs * length)
            cells = span(lines, 1, 0, size)
            number_steps(first, first + 2 * length, size - length, reach, cells)
            number_steps(first + 2 * (size - length), first, length, reach, cells + size - length)
            for i in range(size):
                kinds[i] = table[cells[i]] + 1
            for i in range((legs - 1) * length):
                kinds[size + i] = kinds[i]
            memcpy(cells, kinds, size * sizeof(int32_t))
            for leg in range(1, legs):
                for i in range(size):
                    cells[i] = cells[i] * bins + kinds[leg * length + i]
            for i in range(size):
                counts[cells[i]] += 1
