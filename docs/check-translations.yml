name: translations

on:
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    env:
      # The address that you install omgim from: a wheel's, or git+https://HOST/PATH@COMMIT.
      OMGIM: ${{ vars.OMGIM_URL }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 0 # where a translation has no record yet, its history tells which texts are stale
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install omgim without its libraries for models
        run: |
          python -m pip install babel chardet fluent.syntax javaproperties langcodes lxml markdown-it-py \
            mdit-py-plugins openpyxl psutil pyyaml regex tqdm
          python -m pip install --no-deps "${OMGIM:?Set the repository variable OMGIM_URL}"
      - name: Sum up the drafts
        run: omgim check --format markdown >> "$GITHUB_STEP_SUMMARY" || true
      - name: Check
        run: omgim check --format github
