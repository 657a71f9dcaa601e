# Runs of ink along rows, and the 8-connected components that they form.

def find_runs(const uint8_t[:, ::1] bits, Frame frame, int top, int left, int32_t[:, ::1] runs):
    cdef index y, x, place, edges = 0
    cdef uint64_t word
    with nogil:
        for y in range(frame.height):
            for x from 0 <= x < frame.width + 1 by CHUNK:
                place = frame.origin + y * frame.stride + x
                word = peek(bits, place, CHUNK) ^ peek(bits, place - 1, CHUNK)
                while word:  # Edges take turns to start and to stop a run.
                    runs[edges >> 1, 0] = <int32_t>(top + y)
                    runs[edges >> 1, 1 + (edges & 1)] = <int32_t>(left + x + lowest(word))
                    edges, word = edges + 1, word & (word - 1)


cdef inline int32_t root(int32_t[::1] parents, int32_t run) noexcept nogil:
    while parents[run] != run:
        parents[run] = parents[parents[run]]
        run = parents[run]
    return run


def label_runs(const int32_t[:, ::1] runs, int gap, int32_t[::1] labels):
    cdef int32_t run, other, above = 0, a, b, count = 0
    with nogil:
        for run in range(<int32_t>runs.shape[0]):
            labels[run] = run
            if run and runs[run - 1, 0] == runs[run, 0] and runs[run, 1] - runs[run - 1, 2] <= gap:
                labels[run] = run - 1
            while runs[above, 0] < runs[run, 0] - 1 or (
                runs[above, 0] < runs[run, 0] and runs[above, 2] + gap < runs[run, 1]
            ):
                above += 1
            other = above
            while runs[other, 0] < runs[run, 0] and runs[other, 1] <= runs[run, 2] + gap:
                a, b = root(labels, run), root(labels, other)
                labels[max(a, b)] = min(a, b)
                other += 1
        for run in range(<int32_t>runs.shape[0]):  # A parent always comes before its children.
            if labels[run] == run:
                labels[run] = count
                count += 1
            else:
                labels[run] = labels[labels[run]]
    return count


cdef enum:  # The measures of components, in the order of `Components`.
    TOP, LEFT, BOTTOM, RIGHT, HEIGHT, WIDTH, PIXELS, RUNS


def measure_components(
    const int32_t[:, ::1] runs, const int32_t[::1] labels, int64_t[:, ::1] measures
):
    cdef index run, label
    with nogil:
        for run in range(runs.shape[0]):
            label = labels[run]
            if not measures[RUNS, label]:
                measures[TOP, label] = runs[run, 0]
                measures[LEFT, label] = runs[run, 1]
            measures[LEFT, label] = min(measures[LEFT, label], runs[run, 1])
            measures[BOTTOM, label] = runs[run, 0] + 1
            measures[RIGHT, label] = max(measures[RIGHT, label], runs[run, 2])
            measures[PIXELS, label] += runs[run, 2] - runs[run, 1]
            measures[RUNS, label] += 1
        for label in range(measures.shape[1]):
            measures[HEIGHT, label] = measures[BOTTOM, label] - measures[TOP, label]
            measures[WIDTH, label] = measures[RIGHT, label] - measures[LEFT, label]


cdef enum:  # The same for `Tones`.
    DARKEST, USUAL, MASS, MIDDLE_ROW, MIDDLE_COLUMN


def measure_tones(
    const int32_t[:, ::1] runs, const int32_t[::1] labels, const uint8_t[::1] peaks,
    const int64_t[::1] run_counts, double[:, ::1] tones,
):
    cdef index run, label
    cdef double mass
    with nogil:
        for run in range(runs.shape[0]):
            label = labels[run]
            mass = (runs[run, 2] - runs[run, 1]) * <double>peaks[run]
            tones[DARKEST, label] = max(tones[DARKEST, label], <double>peaks[run])
            tones[USUAL, label] += peaks[run]
            tones[MASS, label] += mass
            tones[MIDDLE_ROW, label] += mass * runs[run, 0]
            tones[MIDDLE_COLUMN, label] += mass * 0.5 * (runs[run, 1] + runs[run, 2] - 1)
        for label in range(tones.shape[1]):
            tones[USUAL, label] /= run_counts[label]
            tones[MIDDLE_ROW, label] /= tones[MASS, label]
            tones[MIDDLE_COLUMN, label] /= tones[MASS, label]


cdef inline index inside(
    const uint8_t[:, ::1] image, const int32_t[:, ::1] runs, index run
) noexcept nogil:
    """How many pixels of a run lie within the image."""
    if not 0 <= runs[run, 0] < image.shape[0] or runs[run, 1] < 0:
        return 0
    return max(min(runs[run, 2], image.shape[1]) - runs[run, 1], 0)


cdef uint8_t[32] FIRST_BYTES = [255] * 16 + [0] * 16  # From 16 - n on, a mask of n bytes.


cdef inline uint8_t peak_of(
    const uint8_t[:, ::1] image, index y, index x, index count
) noexcept nogil:
    """Most runs are short. A loop of a fixed length costs less than guessing where they end."""
    cdef const uint8_t* pixels
    cdef uint8_t peak = 0, i
    cdef index place
    if 0 < count <= 16 and x + 16 <= image.shape[1]:
        pixels = span(image, y, x, 16)
        for i in range(16):
            peak = max(peak, <uint8_t>(pixels[i] & FIRST_BYTES[16 - count + i]))
    else:
        for place in range(x, x + count):
            peak = max(peak, image[y, place])
    return peak


def run_peaks(const uint8_t[:, ::1] image, const int32_t[:, ::1] runs, uint8_t[::1] peaks):
    cdef index run
    with nogil:
        for run in range(runs.shape[0]):
            peaks[run] = peak_of(image, runs[run, 0], runs[run, 1], inside(image, runs, run))


def points_along(const int32_t[:, ::1] runs, float[:, ::1] points):
    cdef index run, point, place, passed = 0, total = 0, count = points.shape[1]
    cdef double step
    with nogil:
        for run in range(runs.shape[0]):
            total += runs[run, 2] - runs[run, 1]
        step = (total - 1.0) / max(count - 1, 1)
        run = 0
        for point in range(count):
            place = <index>(point * step)
            while passed + runs[run, 2] - runs[run, 1] <= place:
                passed += runs[run, 2] - runs[run, 1]
                run += 1
            points[0, point] = runs[run, 0]
            points[1, point] = runs[run, 1] + place - passed


def erase_runs(uint8_t[:, ::1] image, const int32_t[:, ::1] runs):
    cdef index run, count
    with nogil:
        for run in range(runs.shape[0]):
            count = inside(image, runs, run)
            if count:
                memset(span(image, runs[run, 0], runs[run, 1], count), 0, count)


def strip_bands(
    const uint8_t[:, ::1] bits, Frame frame, const int64_t[::1] borders, int32_t[:, ::1] lines,
    int64_t[:, ::1] bands,
):
    # A strip runs from one border to the fourth after it.
    cdef index strips = borders.shape[0] - 4, y, i, row, n = 0
    cdef int32_t* before = span(lines, 0, 0, strips + 4)  # The row's ink to the left of each border.
    cdef int32_t* heights = span(lines, 1, 0, strips)  # Of the band that is growing in each strip.
    cdef int32_t* amounts = span(lines, 2, 0, strips)
    cdef int32_t total, ink
    cdef bint growing = False
    with nogil:
        for y in range(frame.height + 1):
            row = frame.origin + y * frame.stride
            total = 0
            for i in range(1, strips + 4):
                total += count_ink(bits, row + borders[i - 1], borders[i] - borders[i - 1])
                before[i] = total
            if not total and not growing:
                continue
            growing = total > 0
            for i in range(strips):
                if (before[i + 4] == before[i]) & (heights[i] > 0):
                    bands[n, 0], bands[n, 1] = heights[i], amounts[i]
                    n += 1
            for i in range(strips):
                ink = before[i + 4] - before[i]
                heights[i] = heights[i] + 1 if ink else 0
                amounts[i] = amounts[i] + ink if ink else 0
    return n
