"""Texts in, place mentions out: matching the gazetteer's names, and reading the directions given from them."""
