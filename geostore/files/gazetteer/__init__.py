"""Files of places in, their rows out: own places, packs, and the download of packs."""
