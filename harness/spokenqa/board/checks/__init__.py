"""The check of entries, and the review that it ends in."""
