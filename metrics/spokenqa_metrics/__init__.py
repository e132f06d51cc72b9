"""Answers in, numbers out. Nothing here reads a file, uses the network or knows a benchmark."""

METRIC_VERSION = 1
"""Part of every signature. It goes up whenever a change moves any score."""
