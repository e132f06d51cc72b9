"""Talking to a server that speaks OpenAI's API: its key, its errors, and how many requests it can take at once."""
