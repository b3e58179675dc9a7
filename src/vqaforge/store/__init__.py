"""The cache of stage results, and releases."""
