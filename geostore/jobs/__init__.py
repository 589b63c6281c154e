"""What joins files, the engine and the store. Only the modules that workers run import the engine."""
