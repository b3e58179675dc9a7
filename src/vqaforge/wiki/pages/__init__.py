"""Finding the tables, charts and figures in an article's HTML, and the article's topic."""
