"""Auditing datasets, putting their questions to models, and scoring the answers."""
