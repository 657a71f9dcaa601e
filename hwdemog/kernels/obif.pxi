# oBIF labels. Rows stream through three passes, in blocks of LANES columns:
#   1. smooth down the page, keeping every `step`-th row;
#   2. filter those rows across, into a ring that stays in the cache;
#   3. filter the ring down, back to every row, and label the pixels.
# Paper is 1 and ink 0. A block with no ink in reach is flat, and is skipped.

cdef enum:
    SLOPE = 1
    DARK_BLOB = 9
    LIGHT_BLOB = 10
    DARK_LINE = 11
    LIGHT_LINE = 15
    SADDLE = 19
    SLOT = 3 * LANES  # One row of a block in the ring: orders 0, 1 and 2 side by side.


cdef inline void smooth_down(
    const uint8_t[:, ::1] ink, index y, index x, const float[::1] taps, float* out
) noexcept nogil:
    cdef float total[LANES]
    cdef const uint8_t* above = span(ink, clamp(y, 0, ink.shape[0] - 1), x, LANES)
    cdef const uint8_t* below
    cdef float tap = taps[0]
    cdef index i, t
    for i in range(LANES):
        total[i] = tap * <uint8_t>(1 - above[i])
    for t in range(1, taps.shape[0]):
        above = span(ink, clamp(y - t, 0, ink.shape[0] - 1), x, LANES)
        below = span(ink, clamp(y + t, 0, ink.shape[0] - 1), x, LANES)
        tap = taps[t]
        for i in range(LANES):
            total[i] += tap * <uint8_t>(2 - above[i] - below[i])
    memcpy(out, total, sizeof(total))


cdef inline void filter_across(
    const float* line, const float[:, ::1] taps, float* out
) noexcept nogil:
    cdef float d0[LANES]
    cdef float d1[LANES]
    cdef float d2[LANES]
    cdef float k0 = taps[0, 0], k1, k2 = taps[0, 2], both
    cdef index i, t
    for i in range(LANES):
        d0[i], d1[i], d2[i] = k0 * line[i], 0, k2 * line[i]
    for t in range(1, taps.shape[0]):
        k0, k1, k2 = taps[t, 0], taps[t, 1], taps[t, 2]
        for i in range(LANES):
            both = line[i - t] + line[i + t]
            d0[i] += k0 * both
            d1[i] += k1 * (line[i - t] - line[i + t])
            d2[i] += k2 * both
    for i in range(LANES):
        out[i], out[LANES + i], out[2 * LANES + i] = d0[i], d1[i], d2[i]


cdef inline void filter_down(
    const float* rows, index oldest, const float* taps, index count, float* out
) noexcept nogil:
    cdef float total[LANES]
    cdef const float* row
    cdef float tap
    cdef index i, t
    for i in range(LANES):
        total[i] = 0
    for t in range(count):
        row, tap = rows + oldest * SLOT, taps[t]
        for i in range(LANES):
            total[i] += tap * row[i]
        oldest = oldest + 1 if oldest + 1 < count else 0
    for i in range(LANES):
        out[i] = total[i]


cdef inline int octant(float x, float y) noexcept nogil:
    """The nearest multiple of 45 degrees to the direction of (x, y)."""
    cdef float tan_22_5 = 0.41421356
    cdef int level = 4 if x < 0 else 0
    cdef int upright = 6 if y < 0 else 2
    cdef int diagonal = (5 if x < 0 else 7) if y < 0 else (3 if x < 0 else 1)
    cdef int steep = upright if fabsf(x) < tan_22_5 * fabsf(y) else diagonal
    return level if fabsf(y) <= tan_22_5 * fabsf(x) else steep


cdef inline int classify(
    float s, float sx, float sy, float sxx, float sxy, float syy, float epsilon, bint matlab
) noexcept nogil:
    cdef float laplacian = sxx + syy, plus = sxx - syy, cross = sxy + sxy
    cdef float saddle = sqrtf(plus * plus + cross * cross)
    cdef float blob = fabsf(laplacian)
    cdef float line = (saddle + blob) * <float>0.70710678
    cdef float slope_squared = <float>4 * (sx * sx + sy * sy)
    cdef float flat = epsilon * s
    cdef int direction = octant(sx, sy), axis, label
    if matlab:
        direction, axis = (direction + 6) & 7, -octant(plus, cross) & 3
    else:
        axis = (2 if plus < 0 else 0) if fabsf(plus) >= fabsf(cross) else (3 if cross < 0 else 1)

    label = (LIGHT_LINE if laplacian < 0 else DARK_LINE) if line >= saddle else SADDLE
    label = (LIGHT_BLOB if laplacian < 0 else DARK_BLOB) if blob >= line else label + axis
    cdef float best = max(blob, max(line, saddle))
    label = SLOPE + direction if slope_squared >= best * best else label
    return 0 if flat * flat >= max(slope_squared, best * best) else label


cdef inline bint label_block(
    const float* rows, index oldest, const float* taps, index count, float epsilon, bint matlab,
    uint8_t* out,
) noexcept nogil:
    """Label a row of a block. Returns whether it reaches deep inside solid ink."""
    cdef float r[6][LANES]
    cdef int labels[LANES]
    cdef int deep = 0
    cdef index i
    filter_down(rows, oldest, taps, count, r[0])
    filter_down(rows + LANES, oldest, taps, count, r[1])
    filter_down(rows, oldest, taps + count, count, r[2])
    filter_down(rows + 2 * LANES, oldest, taps, count, r[3])
    filter_down(rows + LANES, oldest, taps + count, count, r[4])
    filter_down(rows, oldest, taps + 2 * count, count, r[5])
    if matlab:  # Tested out here, so that each rule gets a loop without branches.
        for i in range(LANES):
            labels[i] = classify(r[0][i], r[1][i], r[2][i], r[3][i], r[4][i], r[5][i], epsilon, 1)
    else:
        for i in range(LANES):
            labels[i] = classify(r[0][i], r[1][i], r[2][i], r[3][i], r[4][i], r[5][i], epsilon, 0)
    for i in range(LANES):
        out[i] = <uint8_t>labels[i]
        deep += r[0][i] < <float>0.001
    return deep > 0


cdef inline void note_ink(
    const uint8_t[:, ::1] ink, index y, index reach, int64_t[::1] last_ink
) noexcept nogil:
    """Record y for each block that has ink of this row within reach."""
    cdef index width = ink.shape[1], block, left, right
    cdef const uint8_t* row = span(ink, clamp(y, 0, ink.shape[0] - 1), 0, width)
    if memchr(row, 1, width):
        for block in range(last_ink.shape[0]):
            left = min(block * LANES, width - LANES)
            left, right = max(left - reach, 0), min(left + LANES + reach, width)
            if memchr(row + left, 1, right - left):
                last_ink[block] = y


def obif_labels(
    const uint8_t[:, ::1] ink, const float[::1] smooth, const float[:, ::1] across,
    const float[:, ::1] down, const float[:, ::1] blank, float epsilon, bint matlab,
    float[:, ::1] line, float[:, ::1] ring, int64_t[::1] last_ink, int64_t[::1] last_filled,
    uint8_t[:, ::1] labels, uint8_t[::1] deep,
):
    cdef index height = ink.shape[0], width = ink.shape[1], blocks = ring.shape[0]
    cdef index step = down.shape[0], count = down.shape[1] // 3, ahead = count // 2
    cdef index reach = across.shape[0] - 1, depth = smooth.shape[0] - 1
    cdef index first = ahead + 1 - count, seen = first * step - depth
    cdef index kept, slot, block, x, y, top, row
    cdef float* smoothed = span(line, 0, 0, width + 2 * reach) + reach
    with nogil:
        for kept in range(first, (height - 1) // step + ahead + 1):
            y, slot, top = kept * step, (kept - first) % count, (kept - ahead) * step
            while seen <= y + depth:
                note_ink(ink, seen, reach, last_ink)
                seen += 1

            for block in range(blocks):
                x = min(block * LANES, width - LANES)  # The last block overlaps its neighbour.
                if last_ink[block] >= y - depth:
                    smooth_down(ink, y, x, smooth, smoothed + x)
                elif last_filled[block] == kept - 1:
                    memcpy(smoothed + x, span(blank, 0, SLOT, LANES), LANES * sizeof(float))
            for x in range(reach):
                smoothed[-1 - x], smoothed[width + x] = smoothed[0], smoothed[width - 1]

            for block in range(blocks):
                x = min(block * LANES, width - LANES)
                if last_ink[block] >= y - depth:
                    filter_across(smoothed + x, across, span(ring, block, slot * SLOT, SLOT))
                    last_filled[block] = kept
                elif last_filled[block] >= kept - count:
                    memcpy(span(ring, block, slot * SLOT, SLOT), &blank[0, 0], SLOT * sizeof(float))
                if top >= 0 and last_filled[block] > kept - count:
                    for row in range(top, min(top + step, height)):
                        deep[row] |= label_block(
                            span(ring, block, 0, count * SLOT), (slot + 1) % count,
                            span(down, row - top, 0, 3 * count), count, epsilon, matlab,
                            span(labels, row, x, LANES),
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
