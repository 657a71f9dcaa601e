"""Build the kernels: one source, compiled once for each instruction set."""

import os
import subprocess
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

PLATFORM = sysconfig.get_platform()
COMPILER = os.environ.get("CC") or sysconfig.get_config_var("CC")
MSVC = PLATFORM.startswith("win")
TARGET = os.environ.get("ARCHFLAGS") or PLATFORM
X86_64 = TARGET.endswith(("x86_64", "amd64")) and "arm64" not in TARGET

# oBIF takes an argmax, so no build may fuse or reorder arithmetic: labels would vary by machine.
if MSVC:
    EXACT = ["/O2", "/fp:precise"]
    AVX2, AVX512 = ["/arch:AVX2"], ["/arch:AVX512"]
else:
    EXACT = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"]
    EXACT += ["-fno-wrapv"]  # Python's own -fwrapv keeps loops from being vectorised.
    if "Free Software Foundation" in subprocess.getoutput(f"{COMPILER} --version"):
        EXACT += ["-fno-loop-unroll-and-jam"]  # GCC would turn the filters back into scalar code.
        EXACT += ["-fno-tree-loop-distribute-patterns"]  # And wide copies into narrow ones.
        EXACT += ["--param=max-completely-peel-times=15"]  # And unroll loops that fill one vector.
        # Inside a large function it spills a loop's sums, so only what is marked is inlined.
        EXACT += [
            f"-fno-inline-{kind}"
            for kind in ("functions", "small-functions", "functions-called-once")
        ]
    AVX2 = ["-mavx2", "-mbmi", "-mbmi2", "-mpopcnt"]
    AVX512 = [*AVX2, *(f"-mavx512{part}" for part in ("f", "bw", "dq", "vl"))]
    AVX512 += ["-mprefer-vector-width=512"]

BUILDS = {"baseline": []}
if X86_64:
    BUILDS |= {"avx2": AVX2, "avx512": AVX512}
if os.environ.get("HWDEMOG_BUILD_CHECKED"):
    BUILDS["checked"] = []


def extension(build):
    module = Extension(
        f"hwdemog.kernels._{build}",
        [f"hwdemog/kernels/_{build}.pyx"],
        depends=sorted(path.as_posix() for path in Path("hwdemog/kernels").glob("*.pxi")),
        extra_compile_args=EXACT + BUILDS[build],
        define_macros=[("Py_LIMITED_API", "0x030F0000")],
        py_limited_api=True,
    )
    directives = {
        "language_level": 3,
        "boundscheck": build == "checked",
        "wraparound": False,
        "initializedcheck": False,
        "cdivision": True,
        "show_performance_hints": False,
    }
    return cythonize(module, build_dir="build/cython", compiler_directives=directives)[0]


setup(
    ext_modules=[extension(build) for build in BUILDS],
    options={"bdist_wheel": {"py_limited_api": "cp315"}, "build_ext": {"parallel": os.cpu_count()}},
)
