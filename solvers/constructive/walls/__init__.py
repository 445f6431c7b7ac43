"""Solves boards of any outline: between walls, or with only some cells to fill."""
