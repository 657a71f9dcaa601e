name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, targets: lint test lowest sanitize }
          - { os: ubuntu-24.04-arm, targets: test }
          - { os: macos-latest, targets: deep test }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - run: make ${{ matrix.targets }}

  windows:
    runs-on: windows-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - run: pip install --editable ".[dev]"
      - run: pytest tests/test_kernels.py tests/test_features.py tests/test_models.py
