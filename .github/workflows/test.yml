name: Test
on:
  push:
    branches: [main]
    paths-ignore: ["submissions/**"]
  pull_request:
    paths-ignore: ["submissions/**"]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    env:
      PIP_FIND_LINKS: https://download.pytorch.org/whl/cpu/torch/
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: bash .ci/run

  plain-install:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-2025, macos-15]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - shell: bash
        run: |
          python -m venv "$RUNNER_TEMP/venv"
          # shellcheck source=/dev/null
          source "$RUNNER_TEMP"/venv/*/activate
          python -m pip install . pytest hypothesis
          python -m pytest tests/cli/test_plain_install.py
