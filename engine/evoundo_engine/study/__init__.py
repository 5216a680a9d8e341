"""The paper's experiments, on tasks of our own."""
