"""The training images of the figure head, and its fitting."""
