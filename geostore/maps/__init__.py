"""What every map of geostore shares, and the map that is one file."""
