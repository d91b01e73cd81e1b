"""Frames, records and link state. No I/O: the board and the host run these same files."""
