"""Models that point at a span of the context."""
