"""Long work: resuming, shards, launchers, and the files that a run leaves."""
