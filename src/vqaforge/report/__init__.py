"""A dataset described on one page."""
