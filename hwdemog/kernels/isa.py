"""Choose the build of the kernels that suits this processor."""

import os
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np

from hwdemog.errors import HwdemogError, unknown

# Best first, each with NumPy's name for what it needs.
_WIDE_BUILDS = {"avx512": "X86_V4", "avx2": "X86_V3"}
_PLAIN_BUILDS = ["baseline", "checked"]  # The second tests every index, and is built for the tests.


def _usable_builds() -> list[str]:
    extensions = np.show_config(mode="dicts").get("SIMD Extensions", {})
    offered = {*extensions.get("baseline", ()), *extensions.get("found", ())}
    suitable = [build for build, needs in _WIDE_BUILDS.items() if needs in offered] + _PLAIN_BUILDS
    built = [build for build in suitable if find_spec(f"hwdemog.kernels._{build}")]
    if not built:
        raise HwdemogError(
            "This copy of hwdemog has no compiled kernels. In its folder, run `pip install -e .`; "
            "or if hwdemog is installed already, work from another folder."
        )
    return built


BUILDS = _usable_builds()
INSTRUCTION_SET = os.environ.get("HWDEMOG_ISA") or BUILDS[0]
if INSTRUCTION_SET not in BUILDS:
    raise unknown("instruction set in HWDEMOG_ISA", INSTRUCTION_SET, BUILDS)

if TYPE_CHECKING:
    from hwdemog.kernels import _baseline

    native = _baseline
else:
    native = import_module(f"hwdemog.kernels._{INSTRUCTION_SET}")
