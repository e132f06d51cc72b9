"""Entries on the board: their stored format, and making, loading and checking them."""
