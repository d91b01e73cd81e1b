"""Modules and keypads: short tables that stand for many controls."""
