"""Texts in, place mentions out: names that are tagged and resolved, coordinates, and offsets. `finder` runs it all."""
