"""Prefect tasks: the stages, and the mechanism that shards, caches, counts and shows them."""
