"""What gives every stage its shards, cache, counts, rejects and place in the UI. It knows of no wikis or images."""
