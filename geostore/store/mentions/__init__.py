"""The places that documents name: which are to be found, writing them, and reading them."""
