rules:
  # It asks for `uses: $/...`, which actionlint rejects. `./` is as safe here, because every job that uses the local
  # action has checked out the default branch.
  self-repository:
    disable: true
