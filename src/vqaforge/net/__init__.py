"""Fetching over HTTP: guarded addresses, retries and rate limits."""
