"""Documents, the files and tables that they come from, and people's corrections to them."""
