"""A* and weighted A*."""
