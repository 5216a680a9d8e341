"""The panes of the debugger. Each shows one side of the cursor's position."""
