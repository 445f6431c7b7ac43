"""Lower bounds on the moves left, as steps for kernels."""
