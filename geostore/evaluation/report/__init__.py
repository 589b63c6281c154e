"""Evaluations and statistics as self-contained HTML pages: inline SVG, and no scripts."""
