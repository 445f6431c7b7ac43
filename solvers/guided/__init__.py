"""The textbook searches on any function of the whole board: `misplaced`, `zero`, or a heuristic of the caller's own."""
