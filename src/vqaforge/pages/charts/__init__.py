"""Charts whose numbers are in the page."""
