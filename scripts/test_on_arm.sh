#!/usr/bin/env bash
# Cross-compile for Arm, and test under qemu: scripts/test_on_arm.sh PYTHON
# PYTHON has this machine's build of hwdemog. Needs micromamba, and Debian's qemu-user,
# gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and libstdc++6-arm64-cross.
set -euo pipefail
cd "$(dirname "$0")/.."
python=$1
arm=$PWD/build/arm

if [ ! -d "$arm/python" ]; then
    micromamba create --yes --quiet --prefix "$arm/python" --platform linux-aarch64 \
        --channel conda-forge python=3.15
fi

rm -rf "$arm/wheel" "$arm/packages"
CC=aarch64-linux-gnu-gcc _PYTHON_HOST_PLATFORM=linux-aarch64 \
    CPPFLAGS="-I$arm/python/include/python3.15" \
    "$python" -m pip wheel --quiet --no-deps --wheel-dir "$arm/wheel" .
"$python" -m pip install --quiet --no-compile --target "$arm/packages" --only-binary :all: \
    --python-version 3.15 --platform linux_aarch64 \
    --platform manylinux_2_28_aarch64 --platform manylinux_2_27_aarch64 \
    --platform manylinux_2_26_aarch64 --platform manylinux2014_aarch64 \
    "$arm"/wheel/*.whl hypothesis opencv-python-headless pytest "scikit-image>=0.27.0rc1"
# setuptools names each build after the machine that compiled it.
for build in "$arm"/packages/hwdemog/kernels/*.so; do
    mv "$build" "${build%.abi3*}.abi3.so"
done

# On qemu 7's default processor, which has SME, OpenBLAS gets even a matrix product wrong.
on_arm() {
    PYTHONPATH=$arm/packages:tests qemu-aarch64 -cpu neoverse-n1 -L /usr/aarch64-linux-gnu \
        "$arm/python/bin/python3.15" -P "$@"
}

"$python" tests/across_machines.py save "$arm/expected.npz"
on_arm tests/across_machines.py compare "$arm/expected.npz"
# Emulated, the float64 references for oBIF would take an hour. The labels were compared above.
on_arm -m pytest --quiet tests/test_kernels.py tests/test_mark_kernels.py -k "not float64 and not checked"
