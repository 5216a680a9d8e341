"""Judges a case: static checks, sampled round trips, and the exact decision."""
