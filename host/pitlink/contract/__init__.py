"""The small types through which boards, wiring, sims and fronts meet."""
