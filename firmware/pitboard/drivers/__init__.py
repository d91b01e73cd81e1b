"""A module for each kind of device, imported only when a configuration names it."""
