"""Measuring methods on documents whose positions are known."""
