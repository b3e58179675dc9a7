"""Sharing articles among the splits, so that no source is in two of them."""
