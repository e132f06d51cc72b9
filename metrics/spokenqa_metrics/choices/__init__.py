"""Multiple choice: which option a reply picks, and why. It is a fixed rule with no model, set out in `rule`."""

from string import ascii_uppercase

LETTERS = ascii_uppercase
"""The options' labels, in order."""
