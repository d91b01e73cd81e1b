"""What stands behind the `panel` and `sim` fixtures."""
