"""A study's results: its tables, the tasks behind each figure, and their replays."""
