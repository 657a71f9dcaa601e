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


def measure_components(
    const int32_t[:, ::1] runs, const int32_t[::1] labels, int64_t[:, ::1] measures
):
    cdef index run, label
    with nogil:
        for run in range(runs.shape[0]):
            label = labels[run]
            if not measures[label, 4]:
                measures[label, 0], measures[label, 1] = runs[run, 0], runs[run, 1]
            measures[label, 1] = min(measures[label, 1], runs[run, 1])
            measures[label, 2] = runs[run, 0] + 1
            measures[label, 3] = max(measures[label, 3], runs[run, 2])
            measures[label, 4] += runs[run, 2] - runs[run, 1]
            measures[label, 5] += 1


cdef inline index inside(
    const uint8_t[:, ::1] image, const int32_t[:, ::1] runs, index run
) noexcept nogil:
    """How many pixels of a run lie within the image."""
    if not 0 <= runs[run, 0] < image.shape[0] or runs[run, 1] < 0:
        return 0
    return max(min(runs[run, 2], image.shape[1]) - runs[run, 1], 0)


def run_peaks(const uint8_t[:, ::1] image, const int32_t[:, ::1] runs, uint8_t[::1] peaks):
    cdef index run, x
    cdef uint8_t peak
    with nogil:
        for run in range(runs.shape[0]):
            peak = 0
            for x in range(inside(image, runs, run)):
                peak = max(peak, image[runs[run, 0], runs[run, 1] + x])
            peaks[run] = peak


def erase_runs(uint8_t[:, ::1] image, const int32_t[:, ::1] runs):
    cdef index run, count
    with nogil:
        for run in range(runs.shape[0]):
            count = inside(image, runs, run)
            if count:
                memset(span(image, runs[run, 0], runs[run, 1], count), 0, count)


def strip_bands(
    const uint8_t[:, ::1] bits, Frame frame, index width, const int64_t[::1] lefts,
    int64_t[:, ::1] growing, int64_t[:, ::1] bands,
):
    cdef index y, strip, left, ink, n = 0
    with nogil:
        for y in range(frame.height + 1):
            for strip in range(lefts.shape[0]):
                left = max(lefts[strip], 0)
                ink = count_ink(
                    bits, frame.origin + y * frame.stride + left,
                    min(lefts[strip] + width, frame.width) - left,
                )
                if ink:
                    growing[strip, 0] += 1
                    growing[strip, 1] += ink
                elif growing[strip, 0]:
                    bands[n, 0], bands[n, 1] = growing[strip, 0], growing[strip, 1]
                    growing[strip, 0] = growing[strip, 1] = 0
                    n += 1
    return n
