"""What differs for a user's documents: how their headers are understood, and how a question says what it is about."""
