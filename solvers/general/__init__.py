"""One engine for walls, look-alike tiles, partial goals and several blanks: cells as a graph, and tiles as classes."""
