"""Making an entry from predictions or from a model."""
