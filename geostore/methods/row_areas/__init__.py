"""Texts and the areas that their rows name in, answers inside those areas out, with notes on what does not fit."""
