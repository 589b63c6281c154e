"""Queued documents and single texts in, answers out."""
