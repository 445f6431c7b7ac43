"""Trains the window network by self-play."""
