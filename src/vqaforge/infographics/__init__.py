"""Infographics and their questions: screening, writing, grounding, judging and releasing."""
