"""Beam search ranked by an admissible heuristic."""
