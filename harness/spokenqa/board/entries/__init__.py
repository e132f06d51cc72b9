"""Entries as they are stored: their format, and reading and writing their files."""
