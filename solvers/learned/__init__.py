"""Only the released name of the trainer's command, `python -m taquin.solvers.learned.train`."""
