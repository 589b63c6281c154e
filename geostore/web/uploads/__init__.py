"""Files that someone sends to the server: kept for a while, looked at, and loaded."""
