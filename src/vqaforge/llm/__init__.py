"""Calling language and vision models: prompts, stored replies, budgets and batches."""
