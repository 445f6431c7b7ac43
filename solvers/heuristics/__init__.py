"""Lower bounds on the moves left. Most are steps for kernels."""
