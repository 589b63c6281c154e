"""When a collection is trained, and running the engine's steps on the store."""
