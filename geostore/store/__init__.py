"""Tables and queries, one module a noun. Nothing here imports the engine."""
