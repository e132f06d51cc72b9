"""Scored entries in, static site out."""
