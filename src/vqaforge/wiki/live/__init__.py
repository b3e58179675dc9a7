"""Fetching from a running MediaWiki."""
