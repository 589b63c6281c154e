"""A table's cells in, and out which column is the id, the title, the text and the position."""
