PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
SOURCES = pyproject.toml setup.py $(wildcard hwdemog/kernels/*.pxi hwdemog/kernels/*.pyx)
SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all

.PHONY: arm demo deep test lint lowest sanitize

demo: $(VENV)/.installed
	$(BIN)/hwdemog run --feature obif_columns --protocol icfhr2016

test: $(VENV)/.dev-installed
	$(BIN)/pytest --numprocesses auto --dist worksteal

# The extra that the tests of the feature `network` need. They skip without it.
deep: $(VENV)/.dev-installed
	$(BIN)/pip install --quiet torch huggingface-hub safetensors

lint: $(VENV)/.dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests again, with each library that users get at the lowest version that we allow.
lowest: $(VENV)/.dev-installed
	mkdir -p build
	$(BIN)/python scripts/lowest_versions.py > build/lowest.txt
	PIP_CONSTRAINT=build/lowest.txt $(MAKE) test VENV=build/lowest

# The kernels' tests under AddressSanitizer and UndefinedBehaviorSanitizer. Needs GCC on Linux.
sanitize: $(VENV)/.dev-installed
	CC=gcc CFLAGS="$(SANITIZERS)" LDFLAGS="$(SANITIZERS)" HWDEMOG_BUILD_CHECKED=1 \
		$(BIN)/pip install --quiet --no-deps --upgrade --target build/sanitized \
		--config-settings=--build-option="build --build-base build/sanitized-objects" .
	LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
		ASAN_OPTIONS=detect_leaks=0 PYTHONPATH=build/sanitized \
		$(BIN)/pytest --capture=sys tests/test_kernels.py tests/test_features.py tests/test_baselines.py tests/test_images.py tests/test_preparations.py -k "not oversized"

# The kernels' tests on emulated Arm, and its results against this machine's.
arm: $(VENV)/.dev-installed
	scripts/test_on_arm.sh $(BIN)/python

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: $(SOURCES) | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.dev-installed: $(SOURCES) | $(BIN)/pip
	HWDEMOG_BUILD_CHECKED=1 $(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ $(VENV)/.installed
