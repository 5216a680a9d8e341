"""Harnesses in memory: guard an edit, and probe an undo function."""
