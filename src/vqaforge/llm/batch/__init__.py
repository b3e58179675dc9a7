"""Sending requests in batches, through a server's Batch API or through a folder."""
