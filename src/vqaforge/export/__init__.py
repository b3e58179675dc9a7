"""A release in the forms that other tools read."""
