"""An article's own charts and data maps: getting their pictures, and telling them from the rest."""
