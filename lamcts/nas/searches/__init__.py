"""Searches that need an architecture space."""
