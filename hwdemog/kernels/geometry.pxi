# Find the direction of lines, and move a sparse image.

cdef enum:
    TILE = 4  # A warp skips blank squares of this many pixels.
    AREA = 16


cdef struct Point:
    double y, x


cdef inline Point moved(const double[:, ::1] matrix, double y, double x) noexcept nogil:
    cdef double depth = matrix[2, 0] * y + matrix[2, 1] * x + matrix[2, 2]
    cdef double shrink = 1 / depth if depth > 1e-9 else 1e9
    cdef Point point  # Held to where 256ths of a pixel cannot overflow.
    point.y = min(max((matrix[0, 0] * y + matrix[0, 1] * x + matrix[0, 2]) * shrink, -4e5), 4e5)
    point.x = min(max((matrix[1, 0] * y + matrix[1, 1] * x + matrix[1, 2]) * shrink, -4e5), 4e5)
    return point


def reached_tiles(
    const uint8_t[:, ::1] highs, uint8_t faintest, const double[:, ::1] forward,
    uint8_t[:, ::1] tiles,
):
    cdef index row, column, y, x, measured_row = -1, measured_column = 0
    cdef double top, left, bottom, right, tall = 0, wide = 0
    cdef Point middle, below, beside
    with nogil:
        for row in range(highs.shape[0]):
            for column in range(highs.shape[1]):
                if highs[row, column] < faintest:
                    continue
                middle = moved(forward, TILE * row + 1.5, TILE * column + 1.5)
                if row != measured_row or column > measured_column + 16:  # The size changes slowly.
                    measured_row, measured_column = row, column
                    below = moved(forward, TILE * row + 3.5, TILE * column + 1.5)
                    beside = moved(forward, TILE * row + 1.5, TILE * column + 3.5)
                    tall = min(fabs(below.y - middle.y) + fabs(beside.y - middle.y), 1e3)
                    wide = min(fabs(below.x - middle.x) + fabs(beside.x - middle.x), 1e3)
                top, bottom = middle.y - tall, middle.y + tall
                left, right = middle.x - wide, middle.x + wide
                for y in range(
                    max(<index>(top + 1) // TILE, 0), min(<index>bottom // TILE + 1, tiles.shape[0])
                ):
                    for x in range(
                        max(<index>(left + 1) // TILE, 0),
                        min(<index>right // TILE + 1, tiles.shape[1]),
                    ):
                        tiles[y, x] = 1


cdef inline uint32_t four_pixels(const uint8_t[:, ::1] image, index y, index x) noexcept nogil:
    """From (y, x) rightward, the first in the lowest byte. Beyond the edge they are 0."""
    cdef uint32_t word = 0
    cdef index i
    if 0 <= y < image.shape[0]:
        for i in range(max(-x, 0), min(image.shape[1] - x, 4)):
            word |= <uint32_t>image[y, x + i] << 8 * i
    return word


cdef inline float cubic(float a, float b, float c, float d, float t) noexcept nogil:
    """Catmull and Rom's spline through four values, at t of the way from b to c."""
    cdef float bend = (a + a) - <float>5 * b + <float>4 * c - d
    cdef float twist = <float>3 * (b - c) + d - a
    return b + <float>0.5 * t * (c - a + t * (bend + t * twist))


cdef inline float cubic_of_bytes(uint32_t word, float t) noexcept nogil:
    return cubic(
        <int32_t>(word & 255), <int32_t>(word >> 8 & 255), <int32_t>(word >> 16 & 255),
        <int32_t>(word >> 24), t,
    )


cdef inline void warp_tile(
    const uint8_t[:, ::1] image, const double[:, ::1] backward, index y, index x, uint8_t* tile
) noexcept nogil:
    # Only the loops that fetch pixels are not vectorised.
    cdef Point first = moved(backward, y, x)
    cdef Point below = moved(backward, y + 1, x)
    cdef Point beside = moved(backward, y, x + 1)
    cdef int32_t place_y[AREA]  # In 256ths of a pixel.
    cdef int32_t place_x[AREA]
    cdef uint32_t words[4][AREA]
    cdef int32_t values[AREA]
    cdef int32_t height = <int32_t>image.shape[0], width = <int32_t>image.shape[1], outside = 0
    cdef int32_t i, j
    cdef const uint8_t* pixels
    cdef float down, across, value
    for i in range(AREA):  # Within a tile, the transform is all but linear.
        place_y[i] = fixed(first.y) + (
            (i >> 2) * fixed(below.y - first.y) + (i & 3) * fixed(beside.y - first.y)
        )
        place_x[i] = fixed(first.x) + (
            (i >> 2) * fixed(below.x - first.x) + (i & 3) * fixed(beside.x - first.x)
        )
    for i in range(AREA):
        outside |= (
            (place_y[i] < 256) | (place_y[i] >> 8 >= height - 2)
            | (place_x[i] < 256) | (place_x[i] >> 8 >= width - 2)
        )
    if outside:
        for i in range(AREA):
            for j in range(4):
                words[j][i] = four_pixels(image, (place_y[i] >> 8) - 1 + j, (place_x[i] >> 8) - 1)
    else:
        for i in range(AREA):
            pixels = span(image, (place_y[i] >> 8) - 1, (place_x[i] >> 8) - 1, 4)
            for j in range(4):
                memcpy(&words[j][i], pixels + j * image.shape[1], 4)
    for i in range(AREA):
        down = <float>(place_y[i] & 255) * <float>0.00390625
        across = <float>(place_x[i] & 255) * <float>0.00390625
        value = cubic(
            cubic_of_bytes(words[0][i], across), cubic_of_bytes(words[1][i], across),
            cubic_of_bytes(words[2][i], across), cubic_of_bytes(words[3][i], across), down,
        )
        values[i] = min(max(<int32_t>(value + <float>0.5), 0), 255)
    for i in range(AREA):  # Apart, or the loop above would get vectors of half the width.
        tile[i] = <uint8_t>values[i]


cdef inline int32_t fixed(double value) noexcept nogil:
    """To the nearest 256th."""
    return <int32_t>(256 * value + (0.5 if value > 0 else -0.5))


def warp(
    const uint8_t[:, ::1] image, const double[:, ::1] backward, const uint8_t[:, ::1] tiles,
    uint8_t[:, ::1] out,
):
    cdef index row, column, y, x, i, j
    cdef uint8_t tile[AREA]
    with nogil:
        for row in range(tiles.shape[0]):
            for column in range(tiles.shape[1]):
                if not tiles[row, column]:
                    continue
                y, x = TILE * row, TILE * column
                warp_tile(image, backward, y, x, tile)
                for i in range(min(TILE, out.shape[0] - y)):
                    if x + TILE <= out.shape[1]:
                        memcpy(span(out, y + i, x, TILE), tile + TILE * i, TILE)
                    else:
                        for j in range(out.shape[1] - x):
                            out[y + i, x + j] = tile[TILE * i + j]


def project(
    const float[::1] rows, const float[::1] columns, const float[:, ::1] views,
    int32_t[::1] places, int32_t[:, ::1] profiles,
):
    cdef index view, i, part, count = rows.shape[0]
    cdef int32_t* profile
    cdef float down, across, recede, place, last = profiles.shape[1] - 1
    cdef float middle = profiles.shape[1] / 2.0
    with nogil:
        for view in range(views.shape[0]):
            down, across, recede = views[view, 0], views[view, 1], views[view, 2]
            for i in range(count):
                place = (down * rows[i] + across * columns[i]) / (<float>1 + recede * columns[i])
                place += middle
                place = place if place > 0 else 0  # Not-a-number goes to 0 too.
                places[i] = <int32_t>(place if place < last else last)
            # Neighbours often share a bin. Taking turns, no increment waits for the one before.
            profile = span(profiles, view, 0, profiles.shape[1])
            for i in range(count // 4):
                for part in range(4):
                    profile[places[part * (count // 4) + i]] += 1
            for i in range(count - count % 4, count):
                profile[places[i]] += 1


def band_contrast(const int32_t[:, ::1] profiles, index band, int32_t[::1] steps, double[::1] out):
    cdef index view, shift, i, count = steps.shape[0]
    cdef int64_t total
    with nogil:
        for view in range(profiles.shape[0]):
            for i in range(count):
                steps[i] = 0
            for shift in range(band):
                for i in range(count):
                    steps[i] += profiles[view, shift + band + i] - profiles[view, shift + i]
            total = 0
            for i in range(count):
                total += <int64_t>steps[i] * steps[i]
            out[view] = total
