"""The HTTP interface and the map: a thin layer over the client."""
