"""Decoding, hashing and cleaning images of any format, and setting the text of those that we draw."""
