"""Derives the tables in `geostore/gazetteer/data/`. docs/gazetteer.md says how to fetch the sources and run it."""
