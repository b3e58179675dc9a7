"""Looking up the classes from which an article's topic follows."""
