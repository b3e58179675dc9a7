"""Releases of both kinds: their records and manifest, and how they are written, found and read."""
