"""Drawing charts from tables, and reading pictures of charts into tables."""
