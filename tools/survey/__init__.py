"""Counts how many of an aircraft's controls work with the line that pitlink offers for them."""
