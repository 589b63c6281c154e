"""Texts and their place names in, how far and which way from each place the text points out ("8 mi S Lawrence")."""
