"""Runs tasks and plans, and loads what they need."""
