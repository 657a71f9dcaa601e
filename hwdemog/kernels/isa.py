"""Choose the build of the kernels that suits this processor."""

import os
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from numpy._core._multiarray_umath import __cpu_features__  # type: ignore[import-not-found]

from hwdemog.errors import unknown

# Best first. "checked" is the baseline with bounds checks, and is built only for the tests.
_NEEDS = {
    "avx512": ("AVX512F", "AVX512BW", "AVX512DQ", "AVX512VL"),
    "avx2": ("AVX2", "FMA3", "POPCNT"),  # NumPy does not report BMI2, which came with FMA3.
    "baseline": (),
    "checked": (),
}

BUILDS = [
    build
    for build, needs in _NEEDS.items()
    if all(map(__cpu_features__.get, needs)) and find_spec(f"hwdemog.kernels._{build}")
]
INSTRUCTION_SET = os.environ.get("HWDEMOG_ISA") or BUILDS[0]
if INSTRUCTION_SET not in BUILDS:
    raise unknown("instruction set in HWDEMOG_ISA", INSTRUCTION_SET, BUILDS)

if TYPE_CHECKING:
    from hwdemog.kernels import _baseline

    native = _baseline
else:
    native = import_module(f"hwdemog.kernels._{INSTRUCTION_SET}")
