"""JSON, TOML, YAML and text files as trees, and edits spliced back into their text."""
