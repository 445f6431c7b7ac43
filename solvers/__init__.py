"""Plans, and the searches that run their tasks. Private: import from `taquin.client`."""
