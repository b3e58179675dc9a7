"""Twins: the same question on changed figures, so that another of its options is right."""
