"""The screens of a ledger: its live log, and an undo before it is written."""
