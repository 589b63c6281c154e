"""Rows of files in, stored documents out."""
