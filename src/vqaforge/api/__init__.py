"""What the commands do, as Python functions. `vqaforge` offers the public ones, and the command line calls them too."""
