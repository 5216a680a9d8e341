"""The state tree, and what is said of any tree: addresses, equivalence, diff, merge, diagnosis and masking."""
