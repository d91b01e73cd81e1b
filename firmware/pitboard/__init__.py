"""The firmware: one polled loop, and a driver for each chip."""
