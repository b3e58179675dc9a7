"""The request of a build on a user's documents. Its stages are those of `tasks/wiki`."""
