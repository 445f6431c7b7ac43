"""The socket, the scheduler and the worker pool. Private: run `taquin daemon`."""
