"""Decoding, hashing and cleaning images of any format."""
