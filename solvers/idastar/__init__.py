"""Iterative-deepening A*: proofs that a solution is shortest, in pieces that any number of workers share."""
