"""Prediction files: read in any common shape, matched to a benchmark, and written in ours."""
