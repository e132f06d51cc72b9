"""Tuned paths. Each gives what a plain path in `span/`, `chat/` or `speech/` gives, and a test holds them equal."""
