"""What `learn`, `calibrate`, `test` and `doctor` do, apart from any one front."""

PAUSE = 2.0
"""The usual seconds of stillness that end a move."""
