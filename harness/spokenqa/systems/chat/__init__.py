"""Models that answer in free text, on this machine or behind an endpoint."""
