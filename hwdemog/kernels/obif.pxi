# oBIF labels. Paper is 1 and ink 0. Each filter is split in two, so that it costs the same at any
# scale. Rows stream through three passes:
#   1. smooth down and across, keeping every `step`-th row;
#   2. differentiate those rows across, into a ring that stays in the cache;
#   3. differentiate the ring down, back to every row, and label the pixels.
# Each pass works in blocks of columns. A block with no ink in reach is flat, and is skipped.
# Taps are listed from the centre outward, and each weighs a pair of pixels, one on either side.

cdef enum:
    SLOPE = 1
    DARK_BLOB = 9
    DARK_LINE = 11
    SADDLE = 19
    BLOCK = 32  # Columns. AVX2's registers hold two orders of this many.
    SLOT = 3 * BLOCK  # One row of a block in the ring: orders 0, 1 and 2 side by side.
    PAIRS = 4  # Of kept rows, from which the rows between the middle two are made.

cdef enum:  # The responses of one row of a block, as they lie in its jet.
    S = 0
    SY = BLOCK
    SYY = 2 * BLOCK
    SX = 3 * BLOCK
    SXY = 4 * BLOCK
    SXX = 5 * BLOCK
    JET = 6 * BLOCK


cdef inline void copy_slot(const float* source, float* target) noexcept nogil:
    cdef index i
    for i in range(SLOT):
        target[i] = source[i]


cdef struct Units:  # As in obif.py.
    index near_taps
    float near
    float far


cdef inline void darken(
    const uint8_t[:, ::1] cover, index upper, index lower, index x, const uint16_t[::1] taps,
    index first, index stop, float unit, float* out,
) noexcept nogil:
    cdef uint16_t total[LANES]
    cdef const uint8_t* above
    cdef const uint8_t* below
    cdef index i, t, last = cover.shape[0] - 1
    cdef uint16_t tap
    for i in range(LANES):
        total[i] = 0
    for t in range(first, stop):
        above = span(cover, clamp(upper - t, 0, last), x, LANES)
        below = span(cover, clamp(lower + t, 0, last), x, LANES)
        tap = taps[t]
        for i in range(LANES):
            total[i] += <uint16_t>(tap * <uint8_t>(above[i] + below[i]))
    for i in range(LANES):
        out[i] -= unit * total[i]


cdef void smooth_down(
    const uint8_t[:, ::1] cover, index upper, index lower, index x, const uint16_t[::1] taps,
    Units units, float* out,
) noexcept nogil:
    cdef float brightness[LANES]
    cdef index i
    fill(brightness, LANES, 1)
    darken(cover, upper, lower, x, taps, 0, units.near_taps, units.near, brightness)
    darken(cover, upper, lower, x, taps, units.near_taps, taps.shape[0], units.far, brightness)
    for i in range(LANES):
        out[i] = brightness[i]


cdef inline void differentiate(
    const float* centre, index stride, const float[:, ::1] taps, int orders, float* out
) noexcept nogil:
    """The first so many orders, of values that lie `stride` apart."""
    cdef float d0[BLOCK]
    cdef float d1[BLOCK]
    cdef float d2[BLOCK]
    cdef float k0 = 2 * taps[0, 0], k1, k2 = 2 * taps[0, 2], both
    cdef index i, t
    for i in range(BLOCK):
        d0[i] = k0 * centre[i]
        d1[i] = 0
        d2[i] = k2 * centre[i]
    for t in range(1, taps.shape[0]):
        k0, k2 = taps[t, 0], taps[t, 2]
        for i in range(BLOCK):
            both = centre[i - t * stride] + centre[i + t * stride]
            d0[i] += k0 * both
            d2[i] += k2 * both
    for i in range(BLOCK):
        out[i] = d0[i]
    if orders > 2:
        for i in range(BLOCK):
            out[2 * BLOCK + i] = d2[i]
    if orders > 1:  # In a loop of its own, or AVX2 would run out of registers.
        for t in range(1, taps.shape[0]):
            k1 = taps[t, 1]
            for i in range(BLOCK):
                d1[i] += k1 * (centre[i - t * stride] - centre[i + t * stride])
        for i in range(BLOCK):
            out[BLOCK + i] = d1[i]


cdef inline void fold(const float* rows, float* folded) noexcept nogil:
    """The sums of the pairs of rows from the middle outward, and then their differences."""
    cdef float above, below
    cdef index i, pair
    for pair in range(PAIRS):
        for i in range(SLOT):
            above = rows[(PAIRS - 1 - pair) * SLOT + i]
            below = rows[(PAIRS + pair) * SLOT + i]
            folded[pair * SLOT + i] = above + below
            folded[(PAIRS + pair) * SLOT + i] = above - below


cdef inline void mirrored(
    const float* folded, const float* weights, bint odd, float* upper, float* lower
) noexcept nogil:
    """One response for two rows that lie equally far from the middle, for the price of one."""
    cdef float of_sums[BLOCK]
    cdef float of_differences[BLOCK]
    cdef index i, pair
    for i in range(BLOCK):
        of_sums[i] = weights[0] * folded[i]
        of_differences[i] = weights[PAIRS] * folded[PAIRS * SLOT + i]
        for pair in range(1, PAIRS):
            of_sums[i] += weights[pair] * folded[pair * SLOT + i]
            of_differences[i] += weights[PAIRS + pair] * folded[(PAIRS + pair) * SLOT + i]
    for i in range(BLOCK):
        upper[i] = of_sums[i] + of_differences[i]
    for i in range(BLOCK):
        lower[i] = of_differences[i] - of_sums[i] if odd else of_sums[i] - of_differences[i]


cdef inline int32_t bits_of(float value) noexcept nogil:
    """Values from 0 up keep their order, and integers are compared at twice the rate."""
    cdef int32_t bits
    memcpy(&bits, &value, 4)
    return bits


cdef inline float larger(float magnitude, float other) noexcept nogil:
    cdef int32_t bits = max(bits_of(magnitude), bits_of(other))
    memcpy(&magnitude, &bits, 4)
    return magnitude


cdef inline int32_t quadrant(float x, float y) noexcept nogil:
    """From 0 to 3, anticlockwise from the x axis. Sign bits are cheaper than comparisons."""
    return (bits_of(y) >> 31 & 3) ^ <int32_t>(<uint32_t>bits_of(x) >> 31)


cdef inline int32_t octant(float x, float y) noexcept nogil:
    """The nearest multiple of 45 degrees to the direction of (x, y), from 0 to 7."""
    cdef float tan_22_5 = 0.41421356
    cdef float along = x - tan_22_5 * y, aside = y + tan_22_5 * x  # Turned by half a sector.
    cdef int32_t steep = <uint32_t>bits_of(fabsf(along) - fabsf(aside)) >> 31
    return (bits_of(aside) >> 31 & 7) ^ (bits_of(along) >> 31 & 3) ^ steep


cdef inline int32_t classify(const float* jet, float epsilon, bint matlab) noexcept nogil:
    cdef float laplacian = jet[SXX] + jet[SYY]
    cdef float plus = jet[SXX] - jet[SYY]
    cdef float cross = jet[SXY] + jet[SXY]
    cdef float saddle = sqrtf(plus * plus + cross * cross)
    cdef float blob = fabsf(laplacian)
    cdef float line = (saddle + blob) * <float>0.70710678
    cdef float curve = larger(blob, larger(line, saddle))
    cdef float curve_squared = curve * curve
    cdef float slope_squared = <float>4 * (jet[SX] * jet[SX] + jet[SY] * jet[SY])
    cdef float flat = epsilon * jet[S]
    cdef int32_t direction = octant(jet[SX], jet[SY])
    cdef int32_t light = <uint32_t>bits_of(laplacian) >> 31
    cdef int32_t axis, label
    if matlab:
        direction = (direction + 6) & 7
        axis = -octant(plus, cross) & 3
    else:
        axis = quadrant(plus - cross, plus + cross)

    label = axis + (SADDLE if saddle > line else DARK_LINE + 4 * light)
    label = label if line > blob else DARK_BLOB + light
    label = label if curve_squared > slope_squared else SLOPE + direction
    return label if larger(slope_squared, curve_squared) > flat * flat else 0


cdef inline void label_jet(
    const float* jet, float epsilon, bint matlab, uint8_t* out
) noexcept nogil:
    cdef int32_t labels[BLOCK]
    cdef index i
    if matlab:  # Tested out here, so that each rule gets a loop without branches.
        for i in range(BLOCK):
            labels[i] = classify(jet + i, epsilon, True)
    else:
        for i in range(BLOCK):
            labels[i] = classify(jet + i, epsilon, False)
    for i in range(BLOCK):
        out[i] = <uint8_t>labels[i]


cdef inline bint is_above(const float* rows, index count, float level) noexcept nogil:
    """Whether so many rows of a block, a SLOT apart, are nowhere darker than this."""
    cdef int32_t signs = 0
    cdef index row, i
    for i in range(BLOCK):
        for row in range(count):
            signs |= bits_of(rows[row * SLOT + i] - level)
    return signs >= 0


cdef inline bint is_bare(const float* rows, index count, float epsilon) noexcept nogil:
    """Whether these rows are so bright that their middle must be flat.

    Blank paper responds with under 3e-5, and ink with under 32 times the darkness that it adds.
    """
    return is_above(rows, count, 1 - (epsilon - <float>3e-5) / 32)


cdef inline bint is_deep(const float* rows, index count) noexcept nogil:
    """Whether they reach so far into solid ink that the filters' last digits decide."""
    return not is_above(rows, count, 5e-4)


cdef bint label_row(
    const float* rows, const float[:, ::1] taps, float epsilon, bint matlab, uint8_t* out,
    float* jet,
) noexcept nogil:
    """Label the middle one of these rows of a block. Returns whether it is deep."""
    cdef const float* middle = rows + (taps.shape[0] - 1) * SLOT
    differentiate(middle, SLOT, taps, 3, jet + S)
    if is_bare(jet + S, 1, epsilon):
        return False
    differentiate(middle + BLOCK, SLOT, taps, 2, jet + SX)
    differentiate(middle + 2 * BLOCK, SLOT, taps, 1, jet + SXX)
    label_jet(jet, epsilon, matlab, out)
    return is_deep(jet + S, 1)


cdef bint label_rows_between(
    const float* rows, const float[:, :, ::1] between, float epsilon, bint matlab, index top,
    index x, uint8_t[:, ::1] labels, float* work,
) noexcept nogil:
    """Label the rows between the middle two of these kept rows. Returns whether they are deep."""
    cdef const float* above = rows + (PAIRS - 1) * SLOT
    cdef float* upper = work
    cdef float* lower = work + JET
    cdef float* folded = work + 2 * JET
    cdef index half = between.shape[0], row
    if is_bare(above - SLOT, 4, epsilon):
        return False
    fold(rows, folded)
    for row in range(half):
        mirrored(folded, &between[row, 0, 0], False, upper + S, lower + S)
        mirrored(folded, &between[row, 1, 0], True, upper + SY, lower + SY)
        mirrored(folded, &between[row, 2, 0], False, upper + SYY, lower + SYY)
        mirrored(folded + BLOCK, &between[row, 0, 0], False, upper + SX, lower + SX)
        mirrored(folded + BLOCK, &between[row, 1, 0], True, upper + SXY, lower + SXY)
        mirrored(folded + 2 * BLOCK, &between[row, 0, 0], False, upper + SXX, lower + SXX)
        label_jet(upper, epsilon, matlab, span(labels, top + row, x, BLOCK))
        label_jet(lower, epsilon, matlab, span(labels, top + 2 * half - 1 - row, x, BLOCK))
    return is_deep(above, 2)


cdef inline void note_ink(
    const uint8_t[:, ::1] ink, index y, index reach, int64_t[::1] last_ink
) noexcept nogil:
    """Record y for each block that has ink of this row within reach."""
    cdef index width = ink.shape[1], block = 0, left, x
    cdef const uint8_t* row = span(ink, clamp(y, 0, ink.shape[0] - 1), 0, width)
    cdef const uint8_t* found
    while block < last_ink.shape[0]:
        left = max(min(block * BLOCK, width - BLOCK) - reach, 0)
        found = <const uint8_t*>memchr(row + left, 1, width - left)
        if not found:
            return
        x = found - row
        block = max(block, (x - reach) // BLOCK)
        while block < last_ink.shape[0] and min(block * BLOCK, width - BLOCK) <= x + reach:
            last_ink[block] = y
            block += 1


cdef inline void smooth_row(
    const uint8_t[:, ::1] cover, index upper, index lower, const uint16_t[::1] down, Units units,
    const float[::1] across, const uint8_t* inked, index margin, float* line, float* out,
) noexcept nogil:
    """Smooth a row, and `margin` columns beyond each end. `inked` is by block."""
    cdef index width = cover.shape[1], last = (width - 1) // BLOCK, x, place
    for x from 0 <= x < width by LANES:
        place = min(x, width - LANES)  # The last stretch overlaps its neighbour.
        if inked[place // BLOCK] | inked[x // BLOCK] | inked[min(x // BLOCK + 1, last)]:
            smooth_down(cover, upper, lower, place, down, units, line + place)
        else:
            fill(line + x, LANES, 1)
    fill(line - margin - across.shape[0], margin + across.shape[0], line[0])
    fill(line + width, margin + across.shape[0] + LANES, line[width - 1])
    for x from -margin <= x < width + margin by LANES:
        place = clamp(x // BLOCK, 0, last)
        if inked[place] | inked[min(place + 1, last)]:
            smooth_along(line + x, 1, across, out + x)
        else:
            fill(out + x, LANES, 1)


def obif_labels(
    const uint8_t[:, ::1] ink, const uint8_t[:, ::1] cover, const uint16_t[::1] down, Units units,
    const float[::1] across, const float[:, ::1] taps, const float[:, :, ::1] between,
    const float[:, ::1] blank, index reach, float epsilon, bint matlab, float[:, ::1] lines,
    uint8_t[:, ::1] inked, float[:, ::1] rings, float[:, ::1] work, int64_t[::1] last_ink,
    int64_t[::1] last_filled, uint8_t[:, ::1] labels, uint8_t[::1] deep,
):
    # A ring holds each row twice, so that the latest rows always lie in one piece. A line has two
    # margins before the page, and two margins and one stretch of LANES after it.
    cdef index width = ink.shape[1], blocks = rings.shape[0], band = inked.shape[0]
    cdef index step = max(2 * between.shape[0], 1), count = rings.shape[1] // (2 * SLOT)
    cdef index margin = (lines.shape[1] - width) // (4 * LANES) * LANES
    cdef index ahead = count // 2, first = ahead + 1 - count, end = labels.shape[0] // step + ahead
    cdef index depth = down.shape[0] - 1, gap = step > 1, seen = first * step - gap - depth
    cdef index start, kept, y, block, x, slot
    cdef float* line = span(lines, band, 0, lines.shape[1]) + 2 * margin
    cdef float* jets = span(work, 0, 0, 2 * JET + 2 * PAIRS * SLOT)
    cdef float* ring
    cdef float* smoothed
    cdef bint any_ink
    with nogil:
        for start from first <= start < end by band:
            for kept in range(start, min(start + band, end)):
                y = kept * step
                while seen <= y + depth:
                    note_ink(ink, seen, reach, last_ink)
                    seen += 1
                any_ink = False
                for block in range(blocks):
                    inked[kept - start, block] = last_ink[block] >= y - gap - depth
                    any_ink |= inked[kept - start, block]
                if any_ink:
                    smoothed = span(lines, kept - start, 0, lines.shape[1]) + 2 * margin
                    smooth_row(
                        cover, y - gap, y, down, units, across,
                        span(inked, kept - start, 0, blocks), margin, line, smoothed,
                    )

            for block in range(blocks):
                x = min(block * BLOCK, width - BLOCK)
                ring = span(rings, block, 0, 2 * count * SLOT)
                slot = (start - first) % count
                for kept in range(start, min(start + band, end)):
                    if inked[kept - start, block]:
                        smoothed = span(lines, kept - start, 2 * margin + x, BLOCK)
                        differentiate(smoothed, step, taps, 3, ring + slot * SLOT)
                        copy_slot(ring + slot * SLOT, ring + (slot + count) * SLOT)
                        last_filled[block] = kept
                    elif last_filled[block] >= kept - count:
                        copy_slot(&blank[0, 0], ring + slot * SLOT)
                        copy_slot(&blank[0, 0], ring + (slot + count) * SLOT)
                    slot = slot + 1 if slot + 1 < count else 0
                    if kept < ahead or last_filled[block] <= kept - count:
                        continue
                    y = (kept - ahead) * step
                    if step == 1:
                        deep[y] |= label_row(
                            ring + slot * SLOT, taps, epsilon, matlab, span(labels, y, x, BLOCK),
                            jets,
                        )
                    elif label_rows_between(
                        ring + slot * SLOT, between, epsilon, matlab, y, x, labels, jets
                    ):
                        memset(&deep[y], 1, step)


def pair_counts(const uint8_t[:, ::1] first, const uint8_t[:, ::1] second, int64_t[:, ::1] counts):
    # Neighbours mostly share a label. Taking turns among four tables keeps each increment from
    # waiting for the one before.
    cdef index size = first.shape[1], start, i
    cdef uint16_t pairs[LANES]
    cdef uint16_t any_label
    cdef const uint8_t* a
    cdef const uint8_t* b
    with nogil:
        for start from 0 <= start < size - LANES + 1 by LANES:
            a, b, any_label = span(first, 0, start, LANES), span(second, 0, start, LANES), 0
            for i in range(LANES):
                pairs[i] = (a[i] & 31) << 5 | b[i] & 31
                any_label |= pairs[i]
            if any_label:
                for i in range(0, LANES, 4):
                    counts[pairs[i], 0] += 1
                    counts[pairs[i + 1], 1] += 1
                    counts[pairs[i + 2], 2] += 1
                    counts[pairs[i + 3], 3] += 1
            else:
                counts[0, 0] += LANES
        for i in range(size - size % LANES, size):
            counts[(first[0, i] & 31) << 5 | second[0, i] & 31, 0] += 1
