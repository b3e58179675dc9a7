"""Deciding whether an image is an infographic that is worth a question."""
