"""From the place names in a text to how likely each of their places is to be where the text happened."""
