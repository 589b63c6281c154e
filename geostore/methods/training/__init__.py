"""Examples in, a model's parts out, as steps that memory or the workers can run."""
