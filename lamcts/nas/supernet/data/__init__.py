"""Labelled images: reading them, and splitting them for training, validation and test."""
