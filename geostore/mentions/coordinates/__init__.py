"""Positions as people write them, in a cell or in running text, to latitudes and longitudes."""
