"""Prefect flows: which stages run, and in what order."""
