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


cdef inline void smooth_down(
    const uint8_t[:, ::1] cover, index upper, index lower, index x, const float[::1] taps,
    uint8_t solid, float* out,
) noexcept nogil:
    cdef float total[LANES]
    cdef const uint8_t* above
    cdef const uint8_t* below
    cdef index i, t, last = cover.shape[0] - 1
    cdef float tap
    fill(total, LANES, 0)
    for t in range(taps.shape[0]):
        above = span(cover, clamp(upper - t, 0, last), x, LANES)
        below = span(cover, clamp(lower + t, 0, last), x, LANES)
        tap = taps[t]
        for i in range(LANES):
            total[i] += tap * <uint8_t>(2 * solid - above[i] - below[i])
    for i in range(LANES):
        out[i] = total[i]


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
    cdef const float* above
    cdef const float* below
    cdef index i, pair
    for pair in range(PAIRS):
        above = rows + (PAIRS - 1 - pair) * SLOT
        below = rows + (PAIRS + pair) * SLOT
        for i in range(SLOT):
            folded[pair * SLOT + i] = above[i] + below[i]
            folded[(PAIRS + pair) * SLOT + i] = above[i] - below[i]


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


cdef inline int32_t negative(float value) noexcept nogil:
    """All ones if it is, and else 0. Such masks stand in for branches."""
    return bits_of(value) >> 31


cdef inline int32_t exceeds(float magnitude, float other) noexcept nogil:
    return (bits_of(other) - bits_of(magnitude)) >> 31


cdef inline int32_t choose(int32_t mask, int32_t if_set, int32_t otherwise) noexcept nogil:
    return otherwise ^ (mask & (if_set ^ otherwise))


cdef inline float larger(float magnitude, float other) noexcept nogil:
    cdef int32_t bits = max(bits_of(magnitude), bits_of(other))
    memcpy(&magnitude, &bits, 4)
    return magnitude


cdef inline int32_t octant(float x, float y) noexcept nogil:
    """The nearest multiple of 45 degrees to the direction of (x, y), give or take 8."""
    cdef float tan_22_5 = 0.41421356
    cdef float across = fabsf(x), down = fabsf(y)
    cdef int32_t minus_turn = exceeds(down, tan_22_5 * across) + exceeds(tan_22_5 * down, across)
    cdef int32_t mirror = negative(x) ^ negative(y)
    return (negative(x) & 4) + mirror - (minus_turn ^ mirror)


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
    cdef int32_t direction = octant(jet[SX], jet[SY]), light = negative(laplacian)
    cdef int32_t diagonal, axis, label
    if matlab:
        direction += 6
        axis = -octant(plus, cross) & 3
    else:
        diagonal = exceeds(fabsf(cross), fabsf(plus))
        axis = (choose(diagonal, negative(cross), negative(plus)) & 2) - diagonal

    label = axis + choose(exceeds(saddle, line), SADDLE, DARK_LINE + (light & 4))
    label = choose(exceeds(line, blob), label, DARK_BLOB - light)
    label = choose(exceeds(curve_squared, slope_squared), label, SLOPE + (direction & 7))
    return label & exceeds(larger(slope_squared, curve_squared), flat * flat)


cdef inline bint label_jet(
    const float* jet, float epsilon, bint matlab, uint8_t* out
) noexcept nogil:
    """Label a row of a block. Returns whether it reaches deep inside solid ink."""
    cdef int32_t labels[BLOCK]
    cdef int32_t deep = 0
    cdef index i
    if matlab:  # Tested out here, so that each rule gets a loop without branches.
        for i in range(BLOCK):
            labels[i] = classify(jet + i, epsilon, True)
    else:
        for i in range(BLOCK):
            labels[i] = classify(jet + i, epsilon, False)
    for i in range(BLOCK):
        out[i] = <uint8_t>labels[i]
    for i in range(BLOCK):
        deep |= negative(jet[S + i] - <float>0.001)
    return deep != 0


cdef inline bint is_bare(const float* rows, float epsilon) noexcept nogil:
    """Whether four kept rows are so bright that the rows between the middle two must be flat.

    Blank paper responds with under 3e-5, and ink with under 32 times the darkness that it adds.
    """
    cdef float least = 1 - (epsilon - <float>3e-5) / 32
    cdef int32_t signs = 0
    cdef index row, i
    for i in range(BLOCK):
        for row in range(4):
            signs |= bits_of(rows[row * SLOT + i] - least)
    return signs >= 0


cdef inline void label_rows(
    const float* rows, const float[:, ::1] taps, const float[:, :, ::1] between, float epsilon,
    bint matlab, index top, index x, uint8_t[:, ::1] labels, uint8_t[::1] deep, float* work,
) noexcept nogil:
    """Label the rows of a block that lie in the middle of these kept rows."""
    cdef float* upper = work
    cdef float* lower = work + JET
    cdef float* folded = work + 2 * JET
    cdef const float* middle = rows + (taps.shape[0] - 1) * SLOT
    cdef index half = between.shape[0], row, mirror
    if not half:
        differentiate(middle, SLOT, taps, 3, upper + S)
        differentiate(middle + BLOCK, SLOT, taps, 2, upper + SX)
        differentiate(middle + 2 * BLOCK, SLOT, taps, 1, upper + SXX)
        deep[top] |= label_jet(upper, epsilon, matlab, span(labels, top, x, BLOCK))
        return
    fold(rows, folded)
    for row in range(half):
        mirrored(folded, &between[row, 0, 0], False, upper + S, lower + S)
        mirrored(folded, &between[row, 1, 0], True, upper + SY, lower + SY)
        mirrored(folded, &between[row, 2, 0], False, upper + SYY, lower + SYY)
        mirrored(folded + BLOCK, &between[row, 0, 0], False, upper + SX, lower + SX)
        mirrored(folded + BLOCK, &between[row, 1, 0], True, upper + SXY, lower + SXY)
        mirrored(folded + 2 * BLOCK, &between[row, 0, 0], False, upper + SXX, lower + SXX)
        mirror = top + 2 * half - 1 - row
        deep[top + row] |= label_jet(upper, epsilon, matlab, span(labels, top + row, x, BLOCK))
        deep[mirror] |= label_jet(lower, epsilon, matlab, span(labels, mirror, x, BLOCK))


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
    const uint8_t[:, ::1] cover, uint8_t solid, index upper, index lower, const float[::1] down,
    const float[::1] across, const uint8_t* inked, index margin, float* line, float* out,
) noexcept nogil:
    """Smooth a row, and `margin` columns beyond each end. `inked` is by block."""
    cdef index width = cover.shape[1], last = (width - 1) // BLOCK, x, place
    for x from 0 <= x < width by LANES:
        place = min(x, width - LANES)  # The last stretch overlaps its neighbour.
        if inked[place // BLOCK] | inked[x // BLOCK] | inked[min(x // BLOCK + 1, last)]:
            smooth_down(cover, upper, lower, place, down, solid, line + place)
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
    const uint8_t[:, ::1] ink, const uint8_t[:, ::1] cover, uint8_t solid, const float[::1] down,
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
                        cover, solid, y - gap, y, down, across,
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
                    if step > 1 and is_bare(ring + (slot + PAIRS - 2) * SLOT, epsilon):
                        continue
                    label_rows(
                        ring + slot * SLOT, taps, between, epsilon, matlab, (kept - ahead) * step,
                        x, labels, deep, span(work, 0, 0, 2 * JET + 2 * PAIRS * SLOT),
                    )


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
