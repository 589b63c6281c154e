"""The data packages and the shipped tables in, the arrays of the built-in gazetteer out. It runs once a machine."""
