"""Pairing sources, and writing, proving and choosing questions."""
