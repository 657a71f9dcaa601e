# Pages packed eight pixels to a byte. A pixel's place is its bit number, so that any stretch of
# up to CHUNK pixels is one unaligned load and a shift.

cdef enum:
    CHUNK = 56


cdef struct Frame:
    index origin, stride, height, width


cdef inline uint64_t peek(const uint8_t[:, ::1] bits, index place, int count) noexcept nogil:
    """The `count` pixels from `place` rightward, the first in the lowest bit."""
    cdef uint64_t word
    memcpy(&word, span(bits, 0, place >> 3, 8), 8)
    return word >> (place & 7) & ((<uint64_t>1 << count) - 1)


cdef inline int popcount(uint64_t word) noexcept nogil:
    # Compilers know this idiom, and emit one instruction where there is one.
    word -= word >> 1 & 0x5555555555555555ULL
    word = (word & 0x3333333333333333ULL) + (word >> 2 & 0x3333333333333333ULL)
    word = (word + (word >> 4)) & 0x0F0F0F0F0F0F0F0FULL
    return <int>(word * 0x0101010101010101ULL >> 56)


cdef inline int lowest(uint64_t word) noexcept nogil:
    """The number of the lowest bit that is set."""
    return popcount(~word & (word - 1))


cdef inline index count_ink(const uint8_t[:, ::1] bits, index place, index count) noexcept nogil:
    cdef index total = 0
    while count > CHUNK:
        total += popcount(peek(bits, place, CHUNK))
        place, count = place + CHUNK, count - CHUNK
    return total + popcount(peek(bits, place, <int>count))


cdef inline uint32_t neighbourhood(
    const uint8_t[:, ::1] bits, index place, index stride
) noexcept nogil:
    """The 3x3 pixels about a place as nine bits, in reading order from the lowest."""
    cdef index byte = (place - 1) >> 3, shift = (place - 1) & 7  # The stride is whole bytes.
    cdef uint32_t above, level, below
    memcpy(&above, span(bits, 0, byte - (stride >> 3), 4), 4)
    memcpy(&level, span(bits, 0, byte, 4), 4)
    memcpy(&below, span(bits, 0, byte + (stride >> 3), 4), 4)
    return above >> shift & 7 | (level >> shift & 7) << 3 | (below >> shift & 7) << 6


cdef inline void merge_pairs(
    const uint16_t* pairs, index count, int bits, uint8_t* out
) noexcept nogil:
    """Join each two bytes, which hold so many pixels each, into one."""
    cdef index i
    for i in range(count):
        out[i] = <uint8_t>(pairs[i] | pairs[i] >> (8 - bits))


def pack(
    const uint8_t[:, ::1] image, uint8_t level, index margin, uint16_t[:, ::1] lines,
    uint64_t[:, ::1] words, uint64_t[::1] columns,
):
    cdef index width = image.shape[1], count = columns.shape[0], y, x, i
    cdef index top = 0, bottom = 0, ink = 0, across = 0, down = 0
    cdef uint16_t* singles = span(lines, 0, 0, 32 * count)
    cdef uint16_t* pairs = span(lines, 1, 0, 16 * count)
    cdef uint16_t* fours = span(lines, 2, 0, 8 * count)
    cdef uint8_t highest
    cdef const uint8_t* pixels
    cdef uint64_t* row
    cdef const uint64_t* above
    with nogil:
        for y in range(image.shape[0]):
            pixels = span(image, y, 0, width)
            highest = 0
            for x in range(width):
                highest = max(highest, pixels[x])
                (<uint8_t*>singles)[x] = pixels[x] > level
            if highest <= level:
                continue
            top, bottom = top if bottom else y, y + 1
            row = span(words, margin + y, 2, count)
            above = span(words, margin + y - 1, 2, count)
            merge_pairs(singles, 32 * count, 1, <uint8_t*>pairs)
            merge_pairs(pairs, 16 * count, 2, <uint8_t*>fours)
            merge_pairs(fours, 8 * count, 4, <uint8_t*>row)
            for i in range(count):
                columns[i] |= row[i]
                ink += popcount(row[i])
                across += popcount(row[i] & ~(row[i] << 1 | row[i - 1] >> 63))
                down += popcount(row[i] & ~above[i])
    return top, bottom, ink, across, down


def overlaps(
    const uint8_t[:, ::1] bits, Frame frame, const int64_t[::1] shifts, int64_t[::1] counts
):
    cdef index y, x, i, place
    cdef uint64_t word
    with nogil:
        for y in range(frame.height):
            for x from 0 <= x < frame.width by CHUNK:
                place = frame.origin + y * frame.stride + x
                word = peek(bits, place, CHUNK)
                if word:
                    for i in range(shifts.shape[0]):
                        counts[i] += popcount(word & peek(bits, place + shifts[i], CHUNK))
