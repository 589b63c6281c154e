"""Reaching the servers and the workers: connecting, upgrading, waiting, and saying what is wrong with them."""
