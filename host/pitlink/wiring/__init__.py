"""Input events to sim actions, and sim values to output states. No I/O: time is passed in."""
