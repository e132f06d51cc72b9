name: Set up spokenqa
description: Install the checked-out spokenqa from locked versions, and put it on the PATH.
inputs:
  target:
    description: The Makefile's target, install or install-models.
    default: install
runs:
  using: composite
  steps:
    - shell: bash
      env:
        TARGET: ${{ inputs.target }}
        # The CPU build of torch. The default one would fill a runner's disk.
        PIP_FIND_LINKS: https://download.pytorch.org/whl/cpu/torch/
      run: |
        make "$TARGET"
        sudo ln -s "$PWD/.venv/bin/spokenqa" /usr/local/bin/spokenqa
