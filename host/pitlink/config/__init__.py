"""TOML in, a checked model out."""
