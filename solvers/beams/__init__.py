"""Beam searches: short solutions soon, with no proof."""
