"""Answers in, numbers out, and how numbers are written. Nothing here knows a file or a benchmark."""

METRIC_VERSION = 2
"""Part of every signature. It goes up whenever a change moves any score."""
