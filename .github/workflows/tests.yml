name: tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - name: Install
        run: python -m pip install torch==2.13.0 -e ".[dev]"
      - name: Check style, types and layering
        if: runner.os == 'Linux'
        run: ruff check . && ruff format --check . && mypy && lint-imports
      # With the system's own encoding and away from the checkout, as a user has it.
      - name: Train and translate
        working-directory: ${{ runner.temp }}
        run: |
          omgim train --config scratch --max_steps 500 --disable_tqdm
          echo "I am a student." > lesson.txt
          omgim translate --input lesson.txt --output 번역.txt
          cat 번역.txt
          grep -q 학생 번역.txt
      - name: Test
        if: ${{ !cancelled() }}
        run: pytest -n 2 --dist loadfile
        env:
          OMP_NUM_THREADS: "1"
          PYTHONUTF8: "1" # the tests write their Korean samples without naming an encoding
