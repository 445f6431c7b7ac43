"""The files that `taquin batch` reads and writes, and its summary."""
