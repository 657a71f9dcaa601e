# Counts behind the texture and fractal descriptors.

def window_codes(
    const uint8_t[:, ::1] bits, Frame frame, const uint16_t[:, ::1] rows, uint16_t[::1] codes
):
    cdef index y, x, i, place, n = 0
    cdef uint64_t word
    cdef uint64_t near[5]
    cdef int bit
    cdef uint16_t code
    with nogil:
        for y in range(frame.height):
            for x from 0 <= x < frame.width by CHUNK - 4:
                place = frame.origin + y * frame.stride + x
                word = peek(bits, place, CHUNK - 4)
                if not word:
                    continue
                for i in range(5):
                    near[i] = peek(bits, place + (i - 2) * frame.stride - 2, CHUNK)
                while word:
                    bit, code = lowest(word), 0xFFFF
                    for i in range(5):
                        code &= rows[i, near[i] >> bit & 31]
                    codes[n] = code
                    n, word = n + 1, word & (word - 1)


def pattern_counts(const uint8_t[:, ::1] bits, Frame frame, int64_t[::1] counts):
    cdef index y, x, place
    cdef uint64_t above, level, below, word
    cdef int bit
    with nogil:
        for y in range(-1, frame.height + 1):
            for x from -2 <= x < frame.width by CHUNK - 2:
                place = frame.origin + y * frame.stride + x
                above = peek(bits, place - frame.stride, CHUNK)
                level = peek(bits, place, CHUNK)
                below = peek(bits, place + frame.stride, CHUNK)
                word = above | level | below
                word = (word | word >> 1 | word >> 2) & ((<uint64_t>1 << CHUNK - 2) - 1)
                while word:
                    bit, word = lowest(word), word & (word - 1)
                    counts[above >> bit & 7 | (level >> bit & 7) << 3 | (below >> bit & 7) << 6] += 1


def box_counts(const uint8_t[:, ::1] bits, Frame frame, int64_t[::1] counts):
    # Each 32x32 tile is halved five times. A box's bit stays at its left column.
    cdef uint64_t tile[32]
    cdef uint64_t[5] lefts = [0x55555555, 0x11111111, 0x01010101, 0x00010001, 1]
    cdef uint64_t word
    cdef index y, x, i, level, boxes
    with nogil:
        for y in range(0, frame.height, 32):
            for x in range(0, frame.width, 32):
                word = 0
                for i in range(32):
                    tile[i] = peek(bits, frame.origin + (y + i) * frame.stride + x, 32)
                    word |= tile[i]
                for level in range(5 if word else 0):
                    boxes = 0
                    for i in range(16 >> level):
                        word = tile[2 * i] | tile[2 * i + 1]
                        tile[i] = (word | word >> (1 << level)) & lefts[level]
                        boxes += popcount(tile[i])
                    counts[level + 1] += boxes


cdef inline index ink_about(
    const uint8_t[:, ::1] bits, index centre, index stride, index radius
) noexcept nogil:
    """In a square. The stride is whole bytes, so one mask serves for all its rows."""
    cdef index side = 2 * radius + 1, corner = centre - radius * stride - radius
    cdef index total = 0, x, y, byte
    cdef uint64_t mask, word
    for x from 0 <= x < side by CHUNK:
        mask = ((<uint64_t>1 << min(side - x, CHUNK)) - 1) << ((corner + x) & 7)
        byte = (corner + x) >> 3
        for y in range(side):
            memcpy(&word, span(bits, 0, byte + y * (stride >> 3), 8), 8)
            total += popcount(word & mask)
    return total


def sandbox_masses(
    const uint8_t[:, ::1] bits, Frame frame, const int64_t[::1] ranks, const int64_t[::1] radii,
    int64_t[:, ::1] masses,
):
    cdef index y, x, i, place, centre, n = 0, passed = 0
    cdef uint64_t word, rest
    with nogil:
        for y in range(frame.height):
            for x from 0 <= x < frame.width by CHUNK:
                place = frame.origin + y * frame.stride + x
                word = peek(bits, place, CHUNK)
                while n < ranks.shape[0] and ranks[n] < passed + popcount(word):
                    rest = word
                    for i in range(ranks[n] - passed):
                        rest &= rest - 1
                    centre = place + lowest(rest)
                    for i in range(radii.shape[0]):
                        masses[i, n] = ink_about(bits, centre, frame.stride, radii[i])
                    n += 1
                passed += popcount(word)
