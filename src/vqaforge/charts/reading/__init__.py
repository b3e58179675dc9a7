"""Reading a chart's picture into a table, and checking that reading against the picture."""
