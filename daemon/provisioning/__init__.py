"""Gets kernels and tables built, and loaded in the workers."""
