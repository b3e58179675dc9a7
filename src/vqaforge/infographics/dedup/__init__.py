"""Finding copies and families among infographics. Hashes and words propose; words and numbers decide."""
