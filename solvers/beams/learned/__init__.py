"""A small network that ranks boards, the beam search that it guides, and its trainer."""
