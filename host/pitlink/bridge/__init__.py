"""The daemon. It routes between boards, wiring and sims, and names no sim or chip."""
