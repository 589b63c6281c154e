"""A map as one HTML file, which opens with no server and no network."""
