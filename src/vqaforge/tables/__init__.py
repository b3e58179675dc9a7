"""From a table's HTML to a typed grid of cells."""
