"""Rebuilds the starter; see `__main__`."""
