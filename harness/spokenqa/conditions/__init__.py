"""What a system is given: a `Condition` turns each question into an `Item`."""
