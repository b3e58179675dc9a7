"""Questions that a model writes, and the filter that a model applies."""
