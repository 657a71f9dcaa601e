"""The connected marks on a page, traced once for all the steps that judge them."""

from functools import cached_property

import numpy as np

from hwdemog import kernels
from hwdemog.arrays import BoolArray, ByteArray, FloatArray, IntArray
from hwdemog.errors import NoWritingError
from hwdemog_plugins.preparations.darkness import Darkness, ink_threshold
from hwdemog_plugins.preparations.quantiles import weighted_quantile
from hwdemog_plugins.preparations.tilt import Ink, sample_ink

_TRACING_SHARE = 0.7  # Of the ink threshold. A lower level holds faint strokes together.
_SIZABLE = 12  # Pixels. Smaller marks say nothing about the pen or the letters.


class Marks:
    """What is on the page now. Each measure is taken when it is first asked for.

    Arrays have an entry for each mark, unless they are said to be by run.
    """

    def __init__(self, darkness: Darkness) -> None:
        self.darkness = darkness

    @property
    def image(self) -> ByteArray:
        return self.darkness.image

    @cached_property
    def threshold(self) -> int:
        """What is darker than this is ink."""
        return ink_threshold(self.darkness)

    @property
    def tracing_level(self) -> int:
        return int(_TRACING_SHARE * self.threshold)

    @cached_property
    def runs(self) -> IntArray:
        return kernels.find_runs(kernels.pack(self.image, self.tracing_level))

    @cached_property
    def parts(self) -> kernels.Components:
        return kernels.connect_runs(self.runs)

    @cached_property
    def run_peaks(self) -> ByteArray:
        """The darkest pixel, by run."""
        return kernels.run_peaks(self.image, self.runs)

    @cached_property
    def tones(self) -> kernels.Tones:
        return kernels.measure_tones(self.runs, self.parts, self.run_peaks)

    @cached_property
    def ink(self) -> Ink:
        """Not by mark, but an even sample of all of them. There must be one."""
        return sample_ink(self.runs, self.parts)

    @cached_property
    def inked(self) -> BoolArray:
        """Whether the mark is anywhere as dark as ink."""
        return self.tones.darkest > self.threshold

    @cached_property
    def pen_width(self) -> float:
        """The typical length of a run. A blot's few long runs hardly move this median."""
        return self._typical(self.parts.area / self.parts.runs, share=0.5)

    @cached_property
    def typical_height(self) -> float:
        """Of a letter, or of a word where letters are joined."""
        return self._typical(self.parts.height, share=0.4)

    def runs_of(self, chosen: BoolArray) -> IntArray:
        return self.runs.compress(chosen[self.parts.labels], axis=0)

    def erase(self, chosen: BoolArray) -> None:
        """Erase a few marks, too slight to change what counts as ink."""
        if chosen.any():
            kernels.erase_runs(self.image, self.runs_of(chosen))
            kept = ~chosen[self.parts.labels]
            runs = self.runs.compress(kept, axis=0)
            peaks = self.run_peaks[kept]
            threshold = self.threshold
            self.forget()
            self.runs = runs
            self.run_peaks = peaks
            self.threshold = threshold

    def erase_with_fringe(self, chosen: BoolArray, fringe: int) -> None:
        """Erase marks and their soft edges, which would pass for ink beside a fainter pen."""
        if chosen.any():
            runs = self.runs_of(chosen)
            runs[:, 1] = np.maximum(runs[:, 1] - fringe, 0)
            runs[:, 2] += fringe
            runs[:, 0] -= fringe
            for _ in range(2 * fringe + 1):
                kernels.erase_runs(self.image, runs)
                runs[:, 0] += 1
            self.forget()

    def forget(self) -> None:
        """The image has changed, so measure it afresh."""
        darkness = self.darkness
        vars(self).clear()
        self.darkness = darkness

    def _typical(self, values: IntArray | FloatArray, share: float) -> float:
        """A quantile over the sizable marks, each weighed by its runs."""
        counted = self.inked & (self.parts.area >= _SIZABLE)
        if not counted.any():
            raise NoWritingError
        return weighted_quantile(values[counted], self.parts.runs[counted], share)
