"""Spaces whose members are architectures."""
