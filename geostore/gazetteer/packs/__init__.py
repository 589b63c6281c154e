"""Further places, names and postcodes for a whole store, as a layer over the built-in gazetteer."""
