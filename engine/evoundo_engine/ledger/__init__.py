"""Harnesses in folders: record each change, and undo one while keeping the rest."""
