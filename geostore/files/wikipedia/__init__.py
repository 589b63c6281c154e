"""Wikipedia dumps as examples."""
