"""Cells in, latitudes and longitudes out: parsing them, and refusing those that cannot be right."""
