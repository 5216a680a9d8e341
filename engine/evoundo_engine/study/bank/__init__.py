"""The seeded tasks, and the candidate undos that need no model."""
