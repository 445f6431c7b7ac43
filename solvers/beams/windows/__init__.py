"""A beam over the whole of a large board, ranked by one small network that slides over it."""
