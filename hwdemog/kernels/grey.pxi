# The loops over every pixel of a grey image.

def pool_extremes(
    const uint8_t[:, ::1] grey, index cell, uint8_t[:, ::1] lines, uint8_t[:, ::1] lows,
    uint8_t[:, ::1] highs,
):
    cdef index width = grey.shape[1], columns = lows.shape[1], row, y, x, i
    cdef uint8_t* low = span(lines, 0, 0, columns * cell)
    cdef uint8_t* high = span(lines, 1, 0, columns * cell)
    cdef const uint8_t* pixels
    with nogil:
        for row in range(lows.shape[0]):
            memset(low, 255, columns * cell)
            memset(high, 0, columns * cell)
            for y in range(row * cell, min((row + 1) * cell, grey.shape[0])):
                pixels = span(grey, y, 0, width)
                for x in range(width):
                    low[x], high[x] = min(low[x], pixels[x]), max(high[x], pixels[x])
            if cell == 4:  # The usual size, spelled out so that its loop is vectorised.
                pool_across(low, high, 4, columns, span(lows, row, 0, columns), &highs[row, 0])
            else:
                pool_across(low, high, cell, columns, span(lows, row, 0, columns), &highs[row, 0])


cdef inline void pool_across(
    const uint8_t* low, const uint8_t* high, index cell, index columns, uint8_t* lows,
    uint8_t* highs,
) noexcept nogil:
    cdef index x, i
    cdef uint8_t least, most
    for x in range(columns):
        least, most = 255, 0
        for i in range(cell):
            least, most = min(least, low[x * cell + i]), max(most, high[x * cell + i])
        lows[x], highs[x] = least, most


def pool_ink(
    const uint8_t[:, ::1] ink, index top, index left, index height, index width, index cell,
    uint8_t[:, ::1] lines, uint8_t[:, ::1] out,
):
    cdef index columns = out.shape[1], row, y, x
    cdef uint8_t* line = span(lines, 0, 0, columns * cell)
    cdef const uint8_t* pixels
    with nogil:
        for row in range(out.shape[0]):
            memset(line, 0, width)
            for y in range(row * cell, (row + 1) * cell):
                pixels = span(ink, top + min(y, height - 1), left, width)
                for x in range(width):
                    line[x] += pixels[x] != 0
            memset(line + width, line[width - 1], columns * cell - width)
            if cell == 2:  # The usual sizes, spelled out so that their loops are vectorised.
                add_across(line, 2, columns, span(out, row, 0, columns))
            elif cell == 4:
                add_across(line, 4, columns, span(out, row, 0, columns))
            else:
                add_across(line, cell, columns, span(out, row, 0, columns))


cdef inline void add_across(
    const uint8_t* line, index cell, index columns, uint8_t* out
) noexcept nogil:
    cdef index x, i
    cdef uint8_t total
    for x in range(columns):
        total = 0
        for i in range(cell):
            total += line[x * cell + i]
        out[x] = total


def dilate(const uint8_t[:, ::1] image, index reach, uint8_t[:, ::1] lines, uint8_t[:, ::1] out):
    cdef index width = image.shape[1], y, x, t
    cdef uint8_t* line = span(lines, 0, 0, width + 2 * reach)
    cdef uint8_t* highest
    cdef const uint8_t* pixels
    with nogil:
        for y in range(image.shape[0]):
            memset(line, 0, width + 2 * reach)
            for t in range(max(y - reach, 0), min(y + reach + 1, image.shape[0])):
                pixels = span(image, t, 0, width)
                for x in range(width):
                    line[reach + x] = max(line[reach + x], pixels[x])
            highest = span(out, y, 0, width)
            for t in range(2 * reach + 1):
                for x in range(width):
                    highest[x] = max(highest[x], line[x + t])


def darkness(
    const uint8_t[:, ::1] grey, const uint8_t[:, ::1] paper, index cell, uint8_t flip,
    const uint16_t[::1] gains, uint16_t[:, ::1] lines, uint8_t[:, ::1] out,
):
    cdef index width = grey.shape[1], y, x
    cdef uint16_t* level = span(lines, 0, 0, paper.shape[1] * cell)
    cdef uint16_t* gain = span(lines, 1, 0, paper.shape[1] * cell)
    cdef const uint8_t* levels
    cdef uint16_t value
    cdef const uint8_t* pixels
    cdef uint8_t* dark
    with nogil:
        for y in range(grey.shape[0]):
            if y % cell == 0:
                levels = span(paper, y // cell, 0, paper.shape[1])
                if cell == 4:  # The usual size, spelled out so that its loop is unrolled.
                    spread_paper(levels, paper.shape[1], 4, &gains[0], level, gain)
                else:
                    spread_paper(levels, paper.shape[1], cell, &gains[0], level, gain)
            pixels, dark = span(grey, y, 0, width), span(out, y, 0, width)
            for x in range(width):
                value = min(<uint16_t>(pixels[x] ^ flip), level[x])
                dark[x] = <uint16_t>((level[x] - value) * gain[x]) >> 8


cdef inline void spread_paper(
    const uint8_t* levels, index count, index cell, const uint16_t* gains, uint16_t* level,
    uint16_t* gain,
) noexcept nogil:
    """Repeat each cell's level and its gain, four at a time. The last four may overlap."""
    cdef index x, i
    cdef uint64_t four_levels, four_gains
    for x in range(count):
        if cell < 4:
            for i in range(x * cell, (x + 1) * cell):
                level[i], gain[i] = levels[x], gains[levels[x]]
            continue
        four_levels = levels[x] * 0x0001000100010001ULL
        four_gains = gains[levels[x]] * 0x0001000100010001ULL
        for i in range((cell + 3) // 4):
            memcpy(level + x * cell + min(4 * i, cell - 4), &four_levels, 8)
            memcpy(gain + x * cell + min(4 * i, cell - 4), &four_gains, 8)


def histogram(
    const uint8_t[:, ::1] image, index every, uint64_t[::1] marked, int64_t[::1] counts
):
    # Blank words are sifted out first, with no branch. A table for each byte: see pair_counts.
    cdef index width = image.shape[1], y = 0, x, i, found
    cdef uint32_t tables[8][256]
    cdef uint64_t word
    with nogil:
        memset(tables, 0, sizeof(tables))
        while y < image.shape[0]:
            found = 0
            for x in range(width // 8):
                memcpy(&word, span(image, y, 8 * x, 8), 8)
                marked[found] = word
                found += word != 0
            counts[0] += 8 * (width // 8 - found)
            for x in range(found):
                word = marked[x]
                for i in range(8):
                    tables[i][word >> 8 * i & 255] += 1
            for x in range(width - width % 8, width):
                counts[image[y, x]] += 1
            y += every
        for i in range(8):
            for x in range(256):
                counts[x] += tables[i][x]


cdef enum:
    GROUP = 16  # Pixels of a resampled row that are mixed at once.


cdef inline bint is_paper(const uint16_t* line, index count) noexcept nogil:
    """Whether all are under 8 of 255. The count is a multiple of 4."""
    cdef uint64_t word, found = 0
    cdef const uint16_t* end = line + count
    while line != end:
        memcpy(&word, line, 8)
        found |= word
        line += 4
    return not found & 0xF800F800F800F800ULL


cdef inline void mix_across(
    const uint16_t* line, index count, const uint16_t* shares, uint8_t* out
) noexcept nogil:
    """Each of so many values has a share, in 65536ths, of each pixel of the group."""
    cdef uint16_t total[GROUP]
    cdef uint16_t value
    cdef index x, i
    for i in range(GROUP):
        total[i] = 128
    for x in range(count):
        value = line[x]
        for i in range(GROUP):
            total[i] += <uint16_t>(<uint32_t>value * shares[x * GROUP + i] >> 16)
    for i in range(GROUP):
        out[i] = total[i] >> 8


def resample(
    const uint8_t[:, ::1] image, const uint16_t[:, ::1] weights, const int64_t[::1] tops,
    const int64_t[::1] lefts, index margin, uint16_t[:, ::1] lines, uint16_t[:, ::1] shares,
    uint8_t[:, ::1] out,
):
    # A place is in 64ths of a pixel, and each 64th has its weights, which sum to 256. A line is
    # mixed down from whole rows. The costly mix across skips groups with nothing in reach.
    cdef index width = image.shape[1], taps = weights.shape[1], reach = shares.shape[1] // GROUP
    cdef index y, x, t, row, group, start
    cdef uint16_t* line = span(lines, 0, margin, width)
    cdef uint16_t* near
    cdef uint16_t weight
    cdef uint8_t mixed[GROUP]
    cdef const uint8_t* pixels
    with nogil:
        for x in range(lefts.shape[0]):
            start = (lefts[x] >> 6) - (lefts[x - x % GROUP] >> 6)
            for t in range(taps):
                shares[x // GROUP, (start + t) * GROUP + x % GROUP] = weights[lefts[x] & 63, t] << 8

        for y in range(out.shape[0]):
            memset(line, 0, width * sizeof(uint16_t))
            for t in range(taps):
                weight, row = weights[tops[y] & 63, t], (tops[y] >> 6) + t
                if weight and 0 <= row < image.shape[0]:
                    pixels = span(image, row, 0, width)
                    for x in range(width):
                        line[x] += weight * pixels[x]
            for group in range(shares.shape[0]):
                x = GROUP * group
                near = span(lines, 0, lefts[x] >> 6, reach)
                if is_paper(near, reach):
                    continue
                mix_across(near, reach, span(shares, group, 0, reach * GROUP), mixed)
                if x + GROUP <= out.shape[1]:
                    memcpy(span(out, y, x, GROUP), mixed, GROUP)
                else:
                    memcpy(span(out, y, x, out.shape[1] - x), mixed, out.shape[1] - x)
