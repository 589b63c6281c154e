"""Geocoding methods: arrays in, arrays out, with no database, queue or file."""
