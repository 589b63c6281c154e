"""A path in, bytes or text out: finding the format, unpacking, and naming what went wrong."""
