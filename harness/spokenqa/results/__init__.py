"""Scores and comparisons, and how they print."""
