"""Drawing a table as a picture, without a browser."""
