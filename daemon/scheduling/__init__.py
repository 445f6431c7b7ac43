"""The life of a request, and the sharing of workers. Nothing here does I/O or reads a clock."""
