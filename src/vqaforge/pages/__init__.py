"""From an article's HTML to typed tables."""
