"""Pictures of whole pages, in slices."""
