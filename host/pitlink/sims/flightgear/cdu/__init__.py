"""Mirrors a CDU, from a canvas or from text properties, as the text of a grid."""
