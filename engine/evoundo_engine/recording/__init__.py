"""Runs as append-only files of events, and reading them back."""
