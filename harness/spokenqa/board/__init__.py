"""Entries on the board: their stored format, making and checking them, and building the site."""
