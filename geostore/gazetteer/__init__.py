"""What places exist: their records, their names and spellings, and the areas that hold them."""
