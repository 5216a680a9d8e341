"""Each experiment makes rows, and sums them up in tables."""
