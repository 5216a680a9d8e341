"""Cases, and the L0 and L1 operations that their programs are written in."""
