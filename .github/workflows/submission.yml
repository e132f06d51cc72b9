# A pull request runs its own copy of this file, so nothing that it computes could be trusted.
# It only ends, which starts review.yml from the default branch.
name: Submission
on: pull_request
permissions: {}
jobs:
  announce:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    steps:
      - run: echo "The Review workflow will comment on this pull request."
