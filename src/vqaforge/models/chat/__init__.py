"""Calling language and vision models: stored replies, budgets and batches."""
