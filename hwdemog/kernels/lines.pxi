# Follow printed lines, and mend the strokes that cross them.

cdef enum:
    THICKEST_RULE = 16  # Pixels.


cdef struct Section:  # Of a line, down one column.
    float centre
    float width
    float peak


cdef struct Track:  # A Kalman filter of a line's row and slope.
    float row
    float slope
    float row_variance
    float covariance
    float slope_variance


cdef inline Section cross_section(
    const uint8_t[:, :] image, index row, index column, int level
) noexcept nogil:
    """The ridge within a pixel of `row`. Where there is none above `level`, its peak is 0."""
    cdef Section section = Section(0, THICKEST_RULE, 0)
    cdef index last = image.shape[0] - 1, y, top = row, bottom
    cdef float mass = 0, moment = 0
    cdef int peak
    for y in range(max(row - 1, 0), min(row + 1, last) + 1):
        if image[y, column] > image[top, column]:
            top = y
    peak = image[top, column]
    if peak <= level:
        return section
    section.peak = peak
    bottom = top
    while top > 0 and 2 * image[top - 1, column] > peak and bottom - top < THICKEST_RULE:
        top -= 1
    while bottom < last and 2 * image[bottom + 1, column] > peak and bottom - top < THICKEST_RULE:
        bottom += 1
    for y in range(max(top - 1, 0), min(bottom + 1, last) + 1):
        peak = max(peak, image[y, column])
        mass += image[y, column]
        moment += image[y, column] * (y - row)
    section.peak = peak
    section.centre = row + moment / mass
    section.width = mass / peak if bottom - top < THICKEST_RULE else THICKEST_RULE
    return section


cdef inline void advance(Track* track) noexcept nogil:
    """Go on by a column. Out of sight, a line is taken to be all but straight."""
    track.row += track.slope
    track.row_variance += 2 * track.covariance + track.slope_variance + <float>2e-4
    track.covariance += track.slope_variance
    track.slope_variance += <float>1e-7


cdef inline void correct(Track* track, float row) noexcept nogil:
    """Take in a sighting, which is good to about 0.7 pixels."""
    cdef float variance = track.row_variance + <float>0.5
    cdef float row_gain = track.row_variance / variance
    cdef float slope_gain = track.covariance / variance
    cdef float miss = row - track.row
    track.row += row_gain * miss
    track.slope += slope_gain * miss
    track.slope_variance -= slope_gain * track.covariance
    track.slope_variance += <float>1e-6  # In sight, it may curl as a notebook's page does.
    track.covariance *= 1 - row_gain
    track.row_variance *= 1 - row_gain


cdef index follow_ridge(
    const uint8_t[:, :] image, index column, index step, Section usual, float slope, int level,
    float gap_cost, index longest_gap, float[:, ::1] sections,
) noexcept nogil:
    """Fill in `sections` from this column on, and return the last column of the line.

    A bare column scores 1, and a blank one costs. The line ends where the score was highest.
    """
    cdef Track track = Track(usual.centre, slope, 0.5, 0, 0.003 if slope == 0 else 0.0003)
    cdef Section section
    cdef index end = column, seen = column
    cdef float score = 0, best = 0, leeway
    while 0 <= column < image.shape[1] and 0 <= track.row + 0.5 < image.shape[0]:
        section = cross_section(image, <index>(track.row + 0.5), column, level)
        leeway = <float>0.6 + <float>0.1 * usual.width + sqrtf(track.row_variance)
        sections[column, 0] = track.row
        sections[column, 1] = 0
        sections[column, 2] = section.peak
        if section.peak < 0.3 * usual.peak:  # Blank.
            score -= gap_cost
        elif (  # Bare: no wider or heavier than usual, and where it should be.
            section.width < min(1.25 * usual.width + 0.7, THICKEST_RULE)
            and section.width * section.peak < 1.5 * usual.width * usual.peak + 20
            and fabsf(section.centre - track.row) < leeway
        ):
            correct(&track, section.centre)
            usual.width += (section.width - usual.width) / 32
            usual.peak += (section.peak - usual.peak) / 32
            sections[column, 0] = section.centre
            sections[column, 1] = section.width
            score += 1
            seen = column
        if score > best:
            best = score
            end = column
        # The longer a line has held, the longer it may be missing or covered.
        if best - score > min(2 + best / 3, 60) or (column - seen) * step > longest_gap:
            break
        if fabsf(track.slope) > 0.33 or (gap_cost and (column - seen) * step > 12 + 3 * best):
            break
        advance(&track)
        column += step
    return end


def follow_line(
    const uint8_t[:, :] image, index row, index column, int level, float gap_cost,
    index longest_gap, float[:, ::1] sections,
):
    cdef index first = 0, last = -1
    with nogil:
        both_ways(image, row, column, level, gap_cost, longest_gap, sections, &first, &last)
    return first, last + 1


cdef void both_ways(
    const uint8_t[:, :] image, index row, index column, int level, float gap_cost,
    index longest_gap, float[:, ::1] sections, index* first, index* last,
) noexcept nogil:
    """Follow a line to the right, and then to the left with the slope that this showed."""
    cdef Section seed = cross_section(image, row, column, level)
    cdef float slope = 0
    cdef index ahead
    first[0] = column
    last[0] = column - 1
    if seed.width < THICKEST_RULE:
        last[0] = follow_ridge(image, column, 1, seed, 0, level, gap_cost, longest_gap, sections)
        if last[0] - column > 30:
            ahead = min(last[0], column + 100)
            slope = (seed.centre - sections[ahead, 0]) / (ahead - column)
        first[0] = follow_ridge(
            image, column, -1, seed, slope, level, gap_cost, longest_gap, sections
        )


cdef inline bint runs_on(
    const uint8_t[:, :] image, index row, index column, int level
) noexcept nogil:
    """Whether the ink goes on to both sides, as a line's does and an upright stroke's does not."""
    cdef index step, side, x, y, reach
    cdef int darkest
    for step in range(1, 6):
        reach = (step + 1) // 2 + 1
        for side in range(-1, 2, 2):
            x = clamp(column + 3 * step * side, 0, image.shape[1] - 1)
            darkest = 0
            for y in range(max(row - reach, 0), min(row + reach + 1, image.shape[0])):
                darkest = max(darkest, image[y, x])
            if darkest <= level:
                return False
    return True


def next_line(
    const uint8_t[:, :] image, index start, index spacing, int level, index shortest,
    uint8_t[:, ::1] claimed, float[:, ::1] sections,
):
    """Try each ridge in every `spacing`th column, from the seed `start`, until a line is found."""
    cdef index height = image.shape[0], strip, row, column, x, bare, first = 0, last = -1
    cdef index found = -1
    cdef uint8_t value
    with nogil:
        for strip in range(start // height, claimed.shape[0]):
            column = strip * spacing + spacing // 2
            for row in range(max(start - strip * height, 1), height - 1):
                value = image[row, column]
                if value <= level or value <= image[row - 1, column]:
                    continue
                if value < image[row + 1, column] or claimed[strip, row]:
                    continue
                if not runs_on(image, row, column, max(2 * level // 3, value // 3)):
                    continue
                both_ways(image, row, column, 2 * level // 3, 1, 400, sections, &first, &last)
                if last - first < shortest:
                    continue
                bare = 0
                for x in range(first, last + 1):
                    bare += sections[x, 1] > 0
                if 3 * bare > last - first:  # The caller judges the rest.
                    found = strip * height + row
                    break
            if found >= 0:
                break
    return found, first, last + 1


def add_line(
    uint8_t[:, :] image, index first, const float[::1] centres, const float[::1] peaks,
    const float[::1] profile, int steps,
):
    cdef index x, y, step, last = profile.shape[0] - 1
    cdef float reach = <float>last / (2 * steps)
    with nogil:
        for x in range(centres.shape[0]):
            if peaks[x] <= 0:
                continue
            for y in range(
                max(<index>(centres[x] - reach + 1), 0),
                min(<index>(centres[x] + reach + 1), image.shape[0]),
            ):
                step = clamp(<index>((y - centres[x] + reach) * steps + 0.5), 0, last)
                image[y, first + x] = <uint8_t>min(
                    image[y, first + x] + peaks[x] * profile[step], 255
                )


cdef struct Sight:  # What a ray meets beyond the hidden pixels.
    index steps
    int nearest
    int lasting  # The lesser of the first two values: a stroke that runs this way keeps it high.


cdef inline Sight look(
    const uint8_t[:, ::1] image, const uint8_t[:, ::1] hidden, index row, index column,
    const int32_t[:, :, ::1] rays, index ray, int sign,
) noexcept nogil:
    cdef Sight sight = Sight(rays.shape[1], 0, 0)
    cdef index step, y, x, seen = 0
    for step in range(rays.shape[1]):
        y = row + sign * rays[ray, step, 0]
        x = column + sign * rays[ray, step, 1]
        if not (0 <= y < image.shape[0] and 0 <= x < image.shape[1]):
            break
        if not hidden[y, x]:
            if not seen:
                sight = Sight(step + 1, image[y, x], image[y, x])
            sight.lasting = min(sight.lasting, image[y, x])
            seen += 1
            if seen == 2 or not sight.lasting:
                break
    return sight


cdef inline float guess(
    const uint8_t[:, ::1] image, const uint8_t[:, ::1] hidden, index row, index column,
    const int32_t[:, :, ::1] rays,
) noexcept nogil:
    """A stroke that goes straight through, or else a fade between the nearest pixels in sight."""
    cdef Sight[32] ahead, behind
    cdef index ray, span, narrowest = 2 * rays.shape[1], count = 0
    cdef float through = 0, between = 0
    for ray in range(rays.shape[0]):
        ahead[ray] = look(image, hidden, row, column, rays, ray, 1)
        behind[ray] = look(image, hidden, row, column, rays, ray, -1)
        narrowest = min(narrowest, ahead[ray].steps + behind[ray].steps)
    for ray in range(rays.shape[0]):
        span = ahead[ray].steps + behind[ray].steps
        if 2 * span <= 3 * narrowest:  # Longer ways would join one stroke to the next.
            through = max(through, min(ahead[ray].lasting, behind[ray].lasting))
        if span == narrowest:
            between += ahead[ray].nearest * behind[ray].steps
            between += behind[ray].nearest * ahead[ray].steps
            count += span
    return max(through, <float>0.7 * between / count)


def mend(
    uint8_t[:, ::1] image, const uint8_t[:, ::1] hidden, const int32_t[:, ::1] runs,
    const uint8_t[:, ::1] near_ink, const int32_t[:, :, ::1] rays,
):
    cdef index run, y, x
    with nogil:
        for run in range(runs.shape[0]):
            y = runs[run, 0]
            for x in range(runs[run, 1], runs[run, 2]):
                if near_ink[y, x]:
                    image[y, x] = <uint8_t>min(image[y, x], guess(image, hidden, y, x, rays))
                else:
                    image[y, x] = 0
