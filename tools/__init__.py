"""Benchmarks, soak runs and the FlightGear launcher."""
