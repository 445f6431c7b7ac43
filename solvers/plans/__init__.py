"""Plans decide what to try next for one request. They are plain Python, with no I/O and no clock."""
