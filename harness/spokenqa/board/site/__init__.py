"""From stored entries to the files of the site."""
