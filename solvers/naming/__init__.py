"""Gives each look-alike tile and spare blank a cell of its own to go to, which makes a board a plain one."""
