"""The solver processes, and the daemon's end of each."""
